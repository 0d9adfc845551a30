#!/bin/sh
# Usage: signals_test.sh CLFERRY
# With --accelerate the command stays as the program's parent, and nobody may notice.
. "$(dirname "$0")/expect.sh"
clferry=$1

# accelerated STATUS COMMAND...
accelerated() {
  expected=$1
  shift
  exits "$expected" "$clferry" run --accelerate -- "$@"
}

# The program's end is the command's.
accelerated 7 sh -c 'exit 7'
accelerated 143 sh -c 'kill -TERM $$'
accelerated 42 sh -c 'trap "exit 42" TERM; kill -TERM $PPID; while :; do sleep 0.05; done'
accelerated 43 sh -c 'trap "exit 43" XCPU; kill -XCPU $PPID; sleep 5 & wait'
accelerated 127 no-such-program
complains 'no-such-program'
omits 'no effect'
# A terminal that hangs up tells only the command, when that leads the session.
exits 0 python3 -c '
import os, pty, sys
child, terminal = pty.fork()
if child == 0: os.execv(sys.argv[1], sys.argv[1:])
os.read(terminal, 1)
os.close(terminal)
print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
' "$clferry" run --accelerate -- sh -c 'trap "exit 44" HUP; echo ready; sleep 5 & wait'
prints '^44$'

# The program counts real-time signals, which are queued and never merged. The last signal ends it.
counter='
import os, signal, sys
counted, last = signal.SIGRTMIN, signal.SIGRTMIN + 1
signal.pthread_sigmask(signal.SIG_BLOCK, {counted, last})
if sys.argv[1] == "own-group": os.setpgid(0, 0)
print("ready", flush=True)
count = 0
while signal.sigwait({counted, last}) == counted: count += 1
print("received", count)
'
sender='
import os, signal, subprocess, sys
command = subprocess.Popen(sys.argv[2:], stdout=subprocess.PIPE, text=True, start_new_session=True)
command.stdout.readline()
if sys.argv[1] == "after-stop":
    os.killpg(command.pid, signal.SIGSTOP)
    os.waitpid(command.pid, os.WUNTRACED)
    os.kill(command.pid, signal.SIGCONT)
for _ in range(10): (os.killpg if sys.argv[1] == "group" else os.kill)(command.pid, signal.SIGRTMIN)
os.kill(command.pid, signal.SIGRTMIN + 1)
print(command.communicate(timeout=60)[0])
'
for case in 'group same-group' 'group own-group' 'process same-group' 'after-stop same-group'; do
  exits 0 python3 -c "$sender" "${case% *}" "$clferry" run --accelerate -- \
    python3 -c "$counter" "${case#* }" >/dev/null
  prints '^received 10$'
done
