#!/bin/sh
# First on a guarded copy's PATH, as `node`. It puts the guard back where a script has replaced NODE_OPTIONS.
case "$NODE_OPTIONS" in
  *"$BUGWALK_GUARD_OPTION"*) ;;
  *) export NODE_OPTIONS="$BUGWALK_GUARD_OPTION $NODE_OPTIONS" ;;
esac

IFS=:
set -f
for folder in $PATH; do
  if [ -x "$folder/node" ] && [ ! -d "$folder/node" ] && [ ! "$folder/node" -ef "$0" ]; then
    exec "$folder/node" "$@"
  fi
done
echo 'node: not found' >&2
exit 127
