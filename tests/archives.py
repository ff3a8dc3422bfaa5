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


def hapt(rows=900):
    """Each experiment has three labelled spans, the first from sample 11 to 300."""
    users, files, spans = sorted([*range(1, 31), *range(1, 31), 10]), {}, []
    for number, user in enumerate(users, 1):
        for offset, sensor in enumerate(("acc", "gyro")):
            values = np.arange(rows)[:, None] + np.arange(3) / 10 + 1000 * offset
            files[f"RawData/{sensor}_exp{number:02}_user{user:02}.txt"] = _text(values, " %.1f")
        spans += [
            (number, user, (number + k) % 12 + 1, 11 + 290 * k, 300 + 290 * k) for k in (0, 1, 2)
        ]
    return files | {"RawData/labels.txt": _text(np.array(spans), " %d")}


def daphnet(rows=1500):
    """Rows 100 to 199 lie outside the experiment, and every other 300 are a freeze."""
    files, row = {}, np.arange(rows)
    for patient, runs in enumerate((2, 2, 3, 1, 2, 2, 2, 1, 1, 1), 1):
        labels = np.where(row // 100 == 1, 0, 1 + row // 300 % 2)
        table = np.c_[row * 1000 // 64, np.tile(100 * np.arange(9), (rows, 1)), labels]
        for run in range(1, runs + 1):
            files[f"dataset_fog_release/dataset/S{patient:02}R{run:02}.txt"] = dat(table)
    return files


def pamap2(rows=4000):
    """Each value is its column's number, plus the activity in the hand's first axis."""
    table = np.tile(np.arange(54.0), (rows, 1))
    table[:, 0] = np.arange(rows) / 100
    table[:, 1] = np.array([0, 1, 12, 24])[np.arange(rows) * 4 // rows]
    table[:, 4] += table[:, 1]
    table[np.arange(rows) % 11 > 0, 2] = np.nan
    table[50:53, 37:] = np.nan
    content = _text(table, " %g").replace(b"nan", b"NaN")
    files = {f"PAMAP2_Dataset/Protocol/subject{n}.dat": content for n in range(101, 110)}
    return files | {"PAMAP2_Dataset/Optional/subject101.dat": b"not read"}


def hhar_lines(sensor, rows):
    """Blocks of a file with `rows` for each phone of each user. Some times repeat or step back."""
    yield b"Index,Arrival_Time,Creation_Time,x,y,z,User,Model,Device,gt\n"
    rng = np.random.default_rng(len(sensor))
    phones = {"nexus4_1": 200, "s3_2": 100} | ({"samsungold_1": 50} if sensor[0] == "a" else {})
    for device, rate in phones.items():
        seconds = (np.arange(rows) + rng.uniform(-0.3, 0.3, rows)) / rate
        seconds[[20, 21, 30]] = seconds[[21, 20, 29]]
        kind = np.arange(rows) * 3 // rows
        wave = np.sin(2 * np.pi * seconds + (sensor[0] == "g"))
        block = "".join(
            f"{n},{1424696633908 + int(t * 1e3)},{1424696631913248572 + int(t * 1e9)},"
            f"{x:.7f},{k}.0000001,9.8100001,@,{device[:-2]},{device},{('null', 'sit', 'bike')[k]}\n"
            for n, (t, x, k) in enumerate(
                zip(seconds.tolist(), wave.tolist(), kind.tolist(), strict=True)
            )
        )
        yield from (block.replace("@", user).encode() for user in "abcdefghi")


def hhar(rows=2400):
    return {
        f"Activity recognition exp/Phones_{sensor}.csv": b"".join(hhar_lines(sensor, rows))
        for sensor in ("accelerometer", "gyroscope")
    }


def radar_file(speed, seconds=0.15, samples=32):
    """A target that comes nearer at `speed` m/s, 4 m away at first, beside a far stronger wall."""
    time, light, carrier, bandwidth = np.arange(round(1000 * seconds)) / 1000, 3e8, 5.8e9, 4e8

    def echo(metres):
        sweep = carrier + bandwidth * (np.arange(samples) / samples - 0.5)
        return np.exp(4j * np.pi * metres[:, None] * sweep / light)

    values = 1800 + 1800j + 100 * echo(4 - speed * time) + 900 * echo(np.full(len(time), 5.0))
    lines = (f"{round(value.real)}{round(value.imag):+}i\r\n" for value in values.ravel().tolist())
    return f"5.8e+09\r\n1\r\n{samples}\r\n4e+08\r\n{''.join(lines)}".encode()


def glasgow_radar():
    """Three campaigns, whose files have the same names."""
    contents = {activity: radar_file(activity - 2.5) for activity in range(1, 5)}
    return {
        f"Dataset_848/{folder} Dataset/{activity}P{person:02}A{activity:02}R1.dat": content
        for folder in ("1 December 2017", "5 February 2019 UoG", "6 February 2019 NG Homes")
        for person in (3, 8)
        for activity, content in contents.items()
    }
