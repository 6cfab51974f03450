# An inventory source. It is yours to edit, rename and copy, as long as it stays beside collections/.
plugin: kabang.terraform.kabang_terraboard

# The Kabang credential sets TERRABOARD_URL and TERRABOARD_TOKEN. Without one:
# terraboard_url: http://127.0.0.1:8080

# filters:
#   environment: prod

# For plays that say "hosts: nginx" and not "hosts: account_nginx":
# group_names: both

# compose:
#   ansible_user: kabang_labels.ssh_user | default('deploy')

# An expression that fails stops the sync, where it would otherwise be skipped.
strict: true
