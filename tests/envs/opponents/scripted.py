"""A program and a UCI engine that misbehave on request: scripted.py program|engine FOLDER BEHAVIOUR [REPLY].

Each process leaves a file named by its id in the folder, and adds what it reads to the file "heard".
"""

import json
import os
import signal
import sys
import time

kind, folder, behaviour, *given = sys.argv[1:]


def sign_in():
    os.close(os.open(f"{folder}/{os.getpid()}.pid", os.O_CREAT))


def say(line):
    print(line, flush=True)


def heard():
    for line in sys.stdin:
        with open(f"{folder}/heard", "a") as file:
            file.write(line)
        yield line


def misbehave(how):
    if how == "hang":
        time.sleep(60)
    elif how == "crash":
        sys.exit("out of cheese")
    elif how == "signal":
        os.kill(os.getpid(), signal.SIGKILL)
    elif how == "mute":
        os.close(1)
        time.sleep(60)
    while how == "flood":
        os.write(1, b"x" * 65536)
    while how == "chatter":
        os.write(1, (b"info string " + b"x" * 1000 + b"\n") * 64)
    while how == "drip":
        os.write(1, b" ")
        time.sleep(0.01)


def breed():
    """Ignore polite signals, and leave a child in this group and an orphan in a session of its own."""
    for number in signal.SIGTERM, signal.SIGINT, signal.SIGHUP:
        signal.signal(number, signal.SIG_IGN)
    for escapes in False, True:
        if os.fork() == 0:
            if escapes:
                os.setsid()
                if os.fork():
                    os._exit(0)
            sign_in()
            time.sleep(60)
            os._exit(0)
    while sum(name.endswith(".pid") for name in os.listdir(folder)) % 3:
        time.sleep(0.005)


def program():
    misbehave("hang" if behaviour == "deaf" else "")
    for line in heard():
        request = json.loads(line)
        memory = request["memory"]
        misbehave(memory if behaviour == "obedient" else behaviour)
        if behaviour == "noisy":
            sys.stderr.write("blah " * 200_000 + "the end")
            sys.stderr.flush()
        reply = json.dumps([request["legal_moves"][0]["id"], memory, str(os.getpid())])
        os.write(1, os.fsencode(given[0] if given else reply) + b"\n")
        if behaviour == "late":
            time.sleep(0.1)
            say('"bet"')


def engine():
    when, _, how = behaviour.rpartition(":")
    for line in heard():
        if line == "uci\n":
            misbehave(how if when == "start" else "")
            say("A banner\noption name Threads type spin default 8 min 1 max 8")
            say("option name UCI_LimitStrength type check default false")
            say("option name UCI_Elo type spin default 1000 min 1000 max 3000\nuciok")
        elif line == "isready\n":
            say("readyok")
        elif line.startswith("go"):
            misbehave(how)
            say(given[0] if given else "bestmove e2e4")


sign_in()
if stubborn := behaviour.startswith("family"):
    breed()
    behaviour = behaviour.removeprefix("family+")
{"program": program, "engine": engine}[kind]()
misbehave("hang" if stubborn else "")
