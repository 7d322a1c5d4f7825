import array
import asyncio
import resource
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from ttysieve import Events, Hub, Peek, ReplyFilter, Unwrapper, filtered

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


def test_a_line_that_never_ends_is_given_in_parts():
    events, chunk = Events(), '港"\x1b[m\\' * 10_000
    parts = [part for _ in range(30) for part in events.feed(chunk.encode())]
    assert len(parts) > 1
    parts += events.finish()
    assert "".join(part.get("text", "") for part in parts) == chunk * 30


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


def test_a_million_filters_leave_memory_flat():
    def churn(count):
        for _ in range(count):
            ReplyFilter().feed(b"a\x1b[")
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss

    before = churn(1000)
    assert churn(1_000_000) < before * 1.1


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
