import array
import asyncio
import importlib.metadata
import re
import resource
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

import ttysieve
from ttysieve import Events, Hub, Keys, Peek, QueryScanner, ReplyFilter, Screen, Unwrapper, filtered

HERE = Path(__file__).parent
FIXTURES = HERE / "../../../fixtures"


def test_any_buffer_will_do():
    data = b"ab\x1b[0ncd"
    doubled = bytes(byte for byte in data for _ in range(2))
    for buffer in [data, bytearray(data), memoryview(doubled)[::2], array.array("I", data)]:
        assert ReplyFilter().feed(buffer) == b"abcd"


def test_a_chunk_that_passes_is_not_copied():
    chunk = b"plain " * 9
    assert Peek().feed(chunk) is chunk


@pytest.mark.parametrize("odd", ["9" * 5000, '"\\ud800"'])
def test_an_event_that_python_refuses_does_not_lose_its_batch(odd):
    call = '{"type":"tool_use","id":"1","name":"Bash","input":{"n":ODD}}'
    line = '{"type":"assistant","message":{"content":[CALL]},"session_id":"s"}\n'
    lines = "".join(line.replace("CALL", call.replace("ODD", value)) for value in ["1", odd, "2"])
    calls = [it for it in Events().feed(lines.encode()) if it["event"] == "tool_call"]
    assert [it["name"] for it in calls] == ["Bash"] * 3
    assert [calls[0]["input"], calls[2]["input"]] == [{"n": 1}, {"n": 2}]
    assert odd.startswith('"') or calls[1]["input"] == f'{{"n":{odd}}}'


def test_settings_take_lists_and_tuples():
    assert ReplyFilter(ignore=["focus_in", "focus_out"]).feed(b"\x1b[I\x1b[O") == b"\x1b[I\x1b[O"
    assert ReplyFilter(ignore=frozenset(["focus_in"])).feed(b"\x1b[I\x1b[O") == b"\x1b[I"
    hub = Hub(sizing=(120, 40), cursor=[3, 4], palette={1: (1, 2, 3)}, answers={"status": b"ok"})
    hub.feed(Hub.PROGRAM, b"\x1b[6n\x1b[5n\x1b]4;1;?\x07")
    assert hub.size == (120, 40)
    assert hub.take(Hub.PROGRAM) == b"\x1b[3;4Rok\x1b]4;1;rgb:0101/0202/0303\x07"


@pytest.mark.parametrize("kind", [Peek, ReplyFilter, QueryScanner, Keys, Screen, Hub, Unwrapper])
def test_every_setting_has_a_type(kind):
    with pytest.raises(ValueError, match="the settings are") as refusal:
        kind(80, wrong=1) if kind is Unwrapper else kind(wrong=1)
    names = set(str(refusal.value).split("are ")[-1].split(", ")) - {"cols", "size"}
    typed = getattr(ttysieve._settings, f"{kind.__name__}Settings").__annotations__
    assert names == typed.keys() - {"answers", "palette"}


def test_mypy_refuses_a_misspelt_setting(tmp_path):
    program = "from ttysieve import Hub\nHub(history_len=1)\nHub(histroy_len=1)\nHub(scrollback='')"
    command = [sys.executable, "-m", "mypy", "-c", program]
    errors = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path).stdout
    assert re.findall(r":(\d): error", errors) == ["3", "4"]


def test_the_version_is_the_package_s():
    assert ttysieve.__version__ == importlib.metadata.version("ttysieve")


def test_the_driver_reads_vim():
    run = subprocess.run([sys.executable, HERE / "../examples/drive.py"], capture_output=True)
    assert run.stdout == b"the answer is 42\n", run.stderr


def test_other_threads_run_during_a_large_chunk():
    lines, chunk, was_busy = Unwrapper(80), "港\r\n".encode() * (1 << 20), threading.Event()

    def watch():
        while not done:
            try:
                _ = lines.deadline
            except RuntimeError:
                was_busy.set()
            time.sleep(0.0005)

    done, watcher = False, threading.Thread(target=watch)
    watcher.start()
    try:
        assert any(lines.feed(chunk) and was_busy.is_set() for _ in range(200))
    finally:
        done = True
        watcher.join()


def test_misuse_raises():
    with ReplyFilter() as closed:
        pass
    started, hub = ReplyFilter(), Hub()
    started.feed(b"a", 5)
    viewer = hub.join()
    hub.feed(viewer, b"x" * (2 << 20))
    for error, match, call in [
        (ValueError, "closed", lambda: closed.feed(b"a")),
        (ValueError, "colour", lambda: Peek(colour=True)),
        (ValueError, "quiet", lambda: Peek(verbosity="loud")),
        (ValueError, "columns", lambda: Screen(0x8000, 24)),
        (ValueError, "unclosed", lambda: Screen().find("(", regex=True)),
        (ValueError, "no screen", lambda: Hub(history_len=9).screen.rows()),
        (IndexError, "0 to 23", lambda: Screen().cells(24)),
        (ValueError, "65535", lambda: hub.resize(viewer, 70_000, 24)),
        (ValueError, "cols=0", lambda: Unwrapper(0)),
        (ValueError, "started", lambda: started.set(slow_link=True)),
        (ValueError, "earlier", lambda: started.feed(b"b", 4)),
        (ValueError, "no time", lambda: started.expire(float("nan"))),
        (TypeError, "str", lambda: started.feed("text")),
        (ValueError, "never joined", lambda: hub.leave(7)),
        (BlockingIOError, "not read", lambda: hub.feed(viewer, b"a")),
    ]:
        with pytest.raises(error, match=match):
            call()


def test_many_filters_leave_memory_flat():
    def churn(count):
        for _ in range(count):
            ReplyFilter().feed(b"a\x1b[")
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss

    before = churn(1000)
    assert churn(200_000) < before * 1.1


def test_events_end_with_the_summary():
    events = Events()
    found = events.feed((FIXTURES / "codex/0.177.3/tools.jsonl").read_bytes() + b"\xff plain")
    *found, passed, summary = found + events.finish()
    assert (passed["event"], summary, summary["outcome"]) == ("passed", events.summary, "success")
    assert sum(event["event"] == "tool_call" for event in found) == summary["tool_calls"] > 0


def test_a_prompt_is_unfinished():
    lines = Unwrapper(80)
    assert (lines.feed(b"Password:"), lines.unfinished) == (b"", ["Password:"])


def test_a_stall_cuts_no_reply_and_a_held_esc_comes_out_by_itself():
    async def main():
        reader = asyncio.StreamReader()
        output = filtered(reader, ReplyFilter(short_deadline_ms=1, long_deadline_ms=1))
        reader.feed_data(b"a\x1b[0")
        assert await anext(output) == b"a"
        reader.feed_data(b"nb\x1b")
        time.sleep(0.01)
        assert [await anext(output), await anext(output)] == [b"b", b"\x1b"]
        reader.set_exception(OSError("hung up"))
        with pytest.raises(OSError, match="hung up"):
            _ = [data async for data in output]

    asyncio.run(main())


@pytest.mark.parametrize(("name", "status"), [("tools", 0), ("error-401", 1)])
def test_the_harness_reads_an_agent_on_a_pty(name, status):
    recording = FIXTURES / f"claude/2.1.358/{name}.jsonl"
    command = [sys.executable, HERE / "../examples/harness.py", "cat", recording]
    run = subprocess.run(command, capture_output=True, text=True)
    assert (run.returncode, "calls Bash" in run.stdout) == (status, status == 0), run.stderr
    assert f"claude: {'error' if status else 'success'}" in run.stdout
