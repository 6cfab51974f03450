# .github/workflows/kabang.yml. The runner needs terraform, kabang, curl and jq, and must reach Kabang and the backend.
name: Kabang

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]

permissions:
  contents: read
  pull-requests: write

jobs:
  plan:
    runs-on: self-hosted
    steps:
      - uses: actions/checkout@v4

      - name: Plan
        run: |
          kabang provider install
          terraform init -input=false
          terraform plan -input=false -out=tfplan

      - name: Check the plan
        env:
          TERRABOARD_URL: ${{ vars.TERRABOARD_URL }}
          TERRABOARD_TOKEN: ${{ secrets.TERRABOARD_TOKEN }}
          STATE: prod/web.tfstate
          # The label says that the loss is meant.
          IGNORE: ${{ contains(github.event.pull_request.labels.*.name, 'decommission') && 'production-destroyed,hosts-unmonitored' || '' }}
        run: terraform show -json tfplan | kabang check --plan - --state "$STATE" --ignore "$IGNORE" --format markdown > kabang.md

      - name: Comment, also if the check failed
        if: ${{ !cancelled() }}
        env:
          GITHUB_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          test -s kabang.md || exit 0
          jq --raw-input --slurp '{body: .}' kabang.md |
            curl --fail --silent --show-error --output /dev/null --data-binary @- \
              --header "Authorization: Bearer $GITHUB_TOKEN" --header 'Content-Type: application/json' \
              "$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/issues/$NUMBER/comments"
