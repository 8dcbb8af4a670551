#!/bin/sh
# Lets Reins fix a failing check without touching the tests, and prints the receipt as Markdown.
# Exit code: 0 if the check passes on the final files, 3 if a limit was reached, 1 or 2 otherwise.
set -u
check=${CHECK:-npm test}

if sh -c "$check" >&2; then
  echo "The check already passes."
  exit 0
fi

reins -p "The check \`$check\` fails. Find the cause, and fix it in the code." \
  --mode auto --allow "$check" \
  --until "$check" \
  --protect "test/**" --protect package.json --protect ".github/**" \
  --max-cost "${MAX_COST:-2}" --max-minutes 20 </dev/null >&2
status=$?

# Exit code 2 is a mistake in the options or the settings, so no conversation was started.
[ "$status" -eq 2 ] || reins receipt
exit "$status"
