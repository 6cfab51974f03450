#!/bin/sh
# Applies each folder of fleet/ afresh, and puts its state in states/ or in the folder given. Run `npm run build` first.
#   [TERRAFORM=tofu] examples/write-states.sh [FOLDER]
set -eu
examples=$(cd "$(dirname "$0")" && pwd)
states=${1:-$examples/states}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

node "$examples/../dist/cli/kabang.js" provider install --dir "$work/mirror" >/dev/null
printf 'provider_installation {\n  filesystem_mirror { path = "%s" }\n}\n' "$work/mirror" >"$work/cli.tfrc"
export CHECKPOINT_DISABLE=1 TF_CLI_CONFIG_FILE="$work/cli.tfrc"

mkdir -p "$states"
for folder in "$examples"/fleet/*/; do
  name=$(basename "$folder")
  mkdir "$work/$name"
  cp "$folder"/*.tf "$work/$name"
  "${TERRAFORM:-terraform}" -chdir="$work/$name" init -input=false >/dev/null
  "${TERRAFORM:-terraform}" -chdir="$work/$name" apply -input=false -auto-approve >/dev/null
  cp "$work/$name/terraform.tfstate" "$states/$name.tfstate"
  echo "Wrote $states/$name.tfstate"
done
