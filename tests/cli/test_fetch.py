"""`fetch`, against a server on loopback. A mirror is always set, so nothing else is ever contacted."""

import gzip
import http.server
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

# The catalogue has no checksum for cpusmall or ijcnn1, so made-up rows of the right shape pass for them.
NAME, OTHER_NAME = "cpusmall.gz", "cpusmall"
ROWS = "".join(f"{i % 13}.25 1:{i % 7} 2:{i % 5 / 4} 12:{i * i % 11}.25\r\n" for i in range(8192)).encode()
PAGE = b"<!DOCTYPE html>\n<html><body>Please sign in</body></html>\n"
SWEEP = {"datasets": "cpusmall", "variants": "rff-paired", "D": 8, "seeds": 1, "eval_points": 10}


def reply(body, status=200, **headers):
    return status, {"Content-Length": len(body), **{k.replace("_", "-"): v for k, v in headers.items()}}, body


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        status, headers, body = self.server.replies.get(self.path.lstrip("/"), reply(PAGE, 404))
        self.send_response(status)
        for key, value in headers.items():
            self.send_header(key, str(value))
        self.end_headers()
        try:
            self.wfile.write(body)
        except ConnectionError:
            pass

    def log_message(self, *args):
        pass


@pytest.fixture
def server(bench):
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as mirror:
        mirror.replies, mirror.asked = {}, []
        bench.env.update(RFFBENCH_MIRROR=f"http://127.0.0.1:{mirror.server_port}/", no_proxy="127.0.0.1")
        threading.Thread(target=mirror.serve_forever, args=[0.01], daemon=True).start()
        yield mirror
        mirror.shutdown()


def cached(bench):
    root = bench.folder / "cache" / "rffbench"
    return sorted(str(path.relative_to(root)) for path in root.rglob("*") if path.name != ".fetch-files")


def test_a_data_set_is_fetched_once_and_then_runs(bench, server):
    assert "rffbench fetch cpusmall" in bench.call("run", bench.config(SWEEP), status=2).stderr
    assert server.asked == []
    server.replies = {NAME: reply(b"", 302, Location="/moved"), "moved": reply(ROWS)}
    assert "Delve" in bench.call("fetch", "cpusmall").stdout
    assert (bench.folder / "cache" / "rffbench" / "cpusmall" / NAME).read_bytes() == ROWS
    assert "already" in bench.call("fetch", "cpusmall").stdout
    assert server.asked == ["/" + NAME, "/moved"]
    row, = bench.run(SWEEP)
    assert (row["n_train"], row["n_test"], row["d"], row["task"]) == ("6554", "1638", "12", "regression")


@pytest.mark.parametrize("answer, cause", [
    (reply(ROWS[:-3], Content_Length=len(ROWS)), "cut short"),
    ((200, {}, ROWS[:-3]), "cut short"),
    ((200, {}, ROWS[:ROWS.index(b"\n", 9000) + 1]), "should have 8192 rows"),
    ((200, {}, gzip.compress(ROWS)[:-5]), "damaged or cut short"),
    (reply(PAGE), "web page"),
    (reply(b""), "empty"),
    (reply(PAGE, 404), f"{NAME}: the server answered with HTTP status 404"),
    (reply(ROWS, 503), "HTTP status 503"),
    (reply(ROWS, 206), "HTTP status 206"),
    (reply(ROWS * 50), "far more"),
    (reply(b"", 302, Location="/" + NAME), "redirects"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_a_bad_download_leaves_nothing(bench, server, answer, cause):
    server.replies[NAME] = answer
    message = bench.call("fetch", "cpusmall", status=2).stderr
    assert cause in message and "--mirror" in message and ".part" not in message
    assert cached(bench) == []


@pytest.mark.parametrize("answer", [
    reply(ROWS[:-2]),
    (200, {"Transfer-Encoding": "chunked"}, b"%x\r\n%b\r\n0\r\n\r\n" % (len(ROWS) - 2, ROWS[:-2])),
    (200, {}, gzip.compress(ROWS)),
], ids=["length", "chunks", "checksum"])
def test_a_whole_file_needs_no_final_newline(bench, server, answer):
    server.replies[NAME] = answer
    bench.call("fetch", "cpusmall")
    assert cached(bench) == ["cpusmall", f"cpusmall/{NAME}"]


def test_a_redirect_cannot_read_a_local_file(bench, server):
    (bench.folder / NAME).write_bytes(ROWS)
    server.replies[NAME] = reply(b"", 302, Location=(bench.folder / NAME).as_uri())
    bench.call("fetch", "cpusmall", status=2)
    assert cached(bench) == []


def test_training_and_test_files_come_together_or_not_at_all(bench, server):
    server.replies["ijcnn1"] = reply(b"1 1:1 22:1\n" + b"-1 2:1\n" * 49989)
    assert "ijcnn1.t.bz2" in bench.call("fetch", "ijcnn1", status=2).stderr
    assert cached(bench) == []
    server.replies["ijcnn1.t.gz"] = reply(gzip.compress(b"+1 21:1\n" * 91701))
    bench.call("fetch", "ijcnn1")
    assert cached(bench) == ["ijcnn1", "ijcnn1/ijcnn1", "ijcnn1/ijcnn1.t.gz"]


def test_a_damaged_copy_and_a_killed_fetch_are_replaced_and_your_files_are_kept(bench, server):
    folder = bench.folder / "cache" / "rffbench" / "cpusmall"
    (folder / ".fetch-drafts").mkdir(parents=True)
    for name in NAME, f".fetch-drafts/{NAME}", "notes":
        (folder / name).write_bytes(ROWS[:ROWS.index(b"\n", 900)])
    assert "incomplete" in bench.call("run", bench.config(SWEEP), status=2).stderr
    server.replies[OTHER_NAME] = reply(gzip.compress(ROWS))
    bench.call("fetch", "cpusmall")
    assert cached(bench) == ["cpusmall", f"cpusmall/{OTHER_NAME}", "cpusmall/cpusmall.edited-1.gz", "cpusmall/notes"]


def test_altered_values_are_refused_by_their_checksum(bench, server):
    right_shape = "".join(f"{i % 9}\t{i % 7}\t{i % 5 / 4}\t{i % 3}\t{i * i % 11}\t{i % 13}.25\r\n" for i in range(1503))
    server.replies["airfoil_self_noise.dat"] = reply(right_shape.encode())
    assert "checksum" in bench.call("fetch", "airfoil", status=2).stderr
    assert cached(bench) == []


def test_a_mirror_may_answer_403_for_an_absent_name(bench, server):
    server.replies = {NAME: reply(PAGE, 403), OTHER_NAME: reply(gzip.compress(ROWS))}
    bench.call("fetch", "cpusmall")
    assert cached(bench) == ["cpusmall", f"cpusmall/{OTHER_NAME}"]


def test_fetches_at_the_same_time(bench, server):
    server.replies[NAME] = reply(ROWS)
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: bench.call("fetch", "cpusmall"), range(4)))
    assert cached(bench) == ["cpusmall", f"cpusmall/{NAME}"]


def test_a_folder_stands_in(bench, server):
    (bench.folder / "files").mkdir()
    assert f"has no {NAME}" in bench.call("fetch", "cpusmall", "--mirror", "files", status=2).stderr
    (bench.folder / "files" / OTHER_NAME).write_bytes(gzip.compress(ROWS))
    in_place = bench.run(SWEEP, env={"RFFBENCH_MIRROR": "files"})
    bench.call("fetch", "cpusmall", "--mirror", "files")
    assert bench.run(SWEEP, out="second") == in_place
    assert server.asked == []


def test_what_needs_no_download(bench, server):
    assert 'did you mean "cpusmall"?' in bench.call("fetch", "ijcnn1", "cpusmal", status=2).stderr
    assert "already" in bench.call("fetch", "digits").stdout
    assert bench.call("fetch", "cpusmall", "--dry-run").stdout.startswith(NAME + "\thttps://")
    (bench.folder / "cache").write_text("not a folder")
    assert "XDG_CACHE_HOME" in bench.call("fetch", "cpusmall", status=2).stderr
    assert server.asked == []
