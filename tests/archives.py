"""Generated archives in the publishers' layouts, and a loopback server to fetch them from."""

import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
from scipy.io import savemat

RUNS = [f"S{s}-{run}" for s in "1234" for run in ("ADL1", "ADL2", "ADL3", "ADL4", "ADL5", "Drill")]
GESTURE_CODES = [0, 406516, 406517, 404516, 404517, 406520, 404520, 406505, 404505]
GESTURE_CODES += [406519, 404519, 406511, 404511, 406508, 404508, 408512, 407521, 405506]
# The 113 body-worn channels, counted from 0.
BODY_COLUMNS = np.r_[1:46, 50:59, 63:72, 76:85, 89:98, 102:134]
UCI_SIGNALS = [f"{s}_{axis}" for s in ("body_acc", "body_gyro", "total_acc") for axis in "xyz"]
UCI_TEST_SUBJECTS = [2, 4, 9, 10, 12, 13, 18, 20, 24]


def zipped(files, level=None):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=level) as archive:
        for name, content in files.items() if isinstance(files, dict) else files:
            archive.writestr(name, content)
    return output.getvalue()


def unpacked(files, folder):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def opportunity_table(run, rows=200):
    """250 columns: milliseconds, sensors that hint at the gesture, and seven label tracks."""
    rng = np.random.default_rng(RUNS.index(run))
    gesture = np.repeat(rng.integers(0, 18, rows // 40 + 1), 40)[:rows]
    table = rng.integers(-900, 900, (rows, 250)).astype(float)
    table[np.arange(rows), 1 + gesture] += 2000
    table[:, 0] = np.arange(rows) * 100 // 3
    table[:, 243] = np.array([0, 1, 2, 4, 5])[gesture % 5]
    table[:, 244:249] = 0
    table[:, 249] = np.array(GESTURE_CODES)[gesture]
    return table


def dat(table):
    gap = 999_999_999
    whole = np.nan_to_num(table, nan=gap).astype(int).tolist()
    line = " ".join(["%d"] * table.shape[1]) + "\n"
    return "".join(line % tuple(row) for row in whole).replace(str(gap), "NaN").encode()


def member(run):
    return f"OpportunityUCIDataset/dataset/{run}.dat"


def opportunity(rows=200):
    return {member(run): dat(opportunity_table(run, rows)) for run in RUNS}


def opportunity_at_real_size():
    """A zip of 24 recordings and 869,387 rows, with dropouts as in the real ones."""

    def recording(run, rows):
        table = opportunity_table(run, rows)
        table[np.arange(rows) % 1000 > 950, 1:37] = np.nan
        return member(run), dat(table)

    lengths = map(len, np.array_split(range(869_387), len(RUNS)))
    return zipped(map(recording, RUNS, lengths), level=1)


def uci_har(windows=6):
    """The value at time t of channel c is subject + c / 10 + t / 10,000."""
    files = {"__MACOSX/UCI HAR Dataset/train/._y_train.txt": b"\0\5\x16"}
    training = [subject for subject in range(1, 31) if subject not in UCI_TEST_SUBJECTS]
    for part, people in (("train", training), ("test", UCI_TEST_SUBJECTS)):
        subjects = np.repeat(people, windows)
        folder = f"UCI HAR Dataset/{part}"
        files[f"{folder}/subject_{part}.txt"] = _text(subjects, "%d")
        files[f"{folder}/y_{part}.txt"] = _text(np.arange(len(subjects)) % 6 + 1, "%d")
        for channel, signal in enumerate(UCI_SIGNALS):
            values = subjects[:, None] + channel / 10 + np.arange(128) / 10_000
            files[f"{folder}/Inertial Signals/{signal}_{part}.txt"] = _text(values, "%16.7e")
    return files


def unimib_shar(subjects=range(1, 31), repeats=1):
    """Each row is 151 values of x, then of y, then of z: here 0 to 452."""
    about = np.array(
        [(label, subject, 1) for subject in subjects for label in range(1, 18)] * repeats
    )
    files = {}
    for name, matrix in (
        ("acc_data", np.tile(np.arange(453.0), (len(about), 1))),
        ("acc_labels", about),
    ):
        savemat(output := io.BytesIO(), {name: matrix})
        files[f"UniMiB-SHAR/data/{name}.mat"] = output.getvalue()
    return files


def _text(values, style):
    np.savetxt(output := io.BytesIO(), values, style, delimiter="", newline="\r\n")
    return output.getvalue()


class Server(ThreadingHTTPServer):
    """Serves `files`. `limits` holds, per request, how many bytes to send before hanging up."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.files, self.limits, self.offsets = {}, [], []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def url(self, name):
        return f"http://127.0.0.1:{self.server_port}/{name}"

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        content = self.server.files.get(self.path[1:])
        if content is None:
            return self.send_error(404)
        offset = int(self.headers.get("Range", "bytes=0-")[6:-1])
        self.server.offsets.append(offset)
        self.send_response(206 if offset else 200)
        self.send_header("Content-Length", str(len(content) - offset))
        self.end_headers()
        self.wfile.write(
            content[offset:][: self.server.limits.pop(0) if self.server.limits else None]
        )

    def log_message(self, *_):
        pass
