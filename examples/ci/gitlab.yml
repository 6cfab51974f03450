# For .gitlab-ci.yml. The runner needs terraform, kabang and curl, and must reach Kabang and the backend.
# Set the CI/CD variables TERRABOARD_URL, TERRABOARD_TOKEN and GITLAB_TOKEN, an access token with the scope "api".
kabang:
  variables:
    STATE: prod/web.tfstate
    IGNORE: ''
  rules:
    # The label says that the loss is meant. After adding it, run a new pipeline.
    - if: $CI_MERGE_REQUEST_LABELS =~ /(^|,)decommission(,|$)/
      variables:
        IGNORE: production-destroyed,hosts-unmonitored
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - kabang provider install
    - terraform init -input=false
    - terraform plan -input=false -out=tfplan
    - terraform show -json tfplan | kabang check --plan - --state "$STATE" --ignore "$IGNORE" --format markdown > kabang.md
  # It runs also if the check failed.
  after_script:
    - |
      test -s kabang.md || exit 0
      curl --fail --silent --show-error --output /dev/null --data-urlencode body@kabang.md \
        --header "PRIVATE-TOKEN: $GITLAB_TOKEN" \
        "$CI_API_V4_URL/projects/$CI_MERGE_REQUEST_PROJECT_ID/merge_requests/$CI_MERGE_REQUEST_IID/notes"
