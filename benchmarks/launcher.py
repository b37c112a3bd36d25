"""Runs a command under caps, and writes what it used.

A process starts with its parent's peak memory, so the parent has to be a small one.
"""

import json
import os
import resource
import sys
import time

if __name__ == "__main__":
    report, caps, *command = sys.argv[1:]
    if limits := json.loads(caps):
        cpu_seconds, mebibytes = limits
        resource.setrlimit(resource.RLIMIT_CPU, (cpu_seconds,) * 2)
        resource.setrlimit(resource.RLIMIT_AS, (mebibytes << 20,) * 2)
    start = time.perf_counter()
    _, status, used = os.wait4(os.posix_spawnp(command[0], command, os.environ), 0)
    wall = time.perf_counter() - start
    with open(int(report), "w", encoding="utf-8") as file:
        code = os.waitstatus_to_exitcode(status)
        json.dump([code, wall, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024], file)
