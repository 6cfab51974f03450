#!/bin/sh
# The inventory of one run. A check of the syntax has none.
if [ -n "$KABANG_RUN_INVENTORY" ]; then exec cat "$KABANG_RUN_INVENTORY"; fi
echo '{"_meta": {"hostvars": {}}}'
