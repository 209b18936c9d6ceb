# Succeeds if every process that listens on the TCP port $1 is the copy's own, and there is one.
# The guards ask this about servers that are neither Node nor Python, such as a browser that a test has started.
PATH=$PATH:/usr/sbin:/sbin
marks=$(dirname "$0")/marks
pids=$(lsof -nPt -iTCP:"$1" -sTCP:LISTEN 2>/dev/null)
[ -n "$pids" ] || exit 1
for pid in $pids; do
  if [ -d /proc/self ]; then cat "/proc/$pid/environ"; else ps -wwE -o command= -p "$pid"; fi |
    grep -aqFf "$marks" || exit 1
done
