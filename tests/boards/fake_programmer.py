"""Stands in for openFPGALoader, with a board's flash and RAM as files in $FAKE_BOARD.

The messages and exit statuses follow its source (main.cpp, ice40.cpp, spiFlash.cpp and
ftdipp_mpsse.cpp, from v0.10 to v1.1), including the failures after which it exits with 0.
"""

import argparse
import json
import os
import sys
import time
from pathlib import Path

board = Path(os.environ["FAKE_BOARD"])
fault = os.environ.get("FAKE_FAULT")
with (board / "calls").open("a") as calls:
    print(json.dumps(sys.argv[1:]), file=calls)

parser = argparse.ArgumentParser(allow_abbrev=False)
parser.add_argument("-V", action="version", version="openFPGALoader v0.10.0")
parser.add_argument("-b", required=True)
parser.add_argument("-c")
for flag in ("--detect", "--dump-flash", "--write-flash", "--write-sram", "--verify"):
    parser.add_argument(flag, action="store_true")
parser.add_argument("--file-size", type=int)
parser.add_argument("file", nargs="?", type=Path)
args = parser.parse_args()

if fault in ("-3 (device not found)", "-4 (usb_open() failed)", "-5 (unable to claim usb device)"):
    sys.exit(f"unable to open ftdi device: {fault}\nError: Failed to claim cable")
flash = (board / "flash").read_bytes()
if args.dump_flash:
    args.file.write_bytes(flash[: 100 if fault == "short dump" else args.file_size])
    print("Read flash : [=====] 100.00%", "Fail" if fault == "short dump" else "Done", sep="\n")
    if fault == "blank flash":
        print("Wait for CDONE FAIL" if args.b == "ice40_generic" else "Refresh: FAIL")
elif args.write_flash:
    data = args.file.read_bytes()
    data += b"\xff" * (-len(data) % 65536)
    (board / "flash").write_bytes(data + flash[len(data) :])
    if fault == "verify":
        print("Fail\nVerification failed at 4096", file=sys.stderr)
elif args.write_sram:
    (board / "ram").write_bytes(args.file.read_bytes())
    if fault == "endless polling":
        time.sleep(60)
    if fault == "cdone":
        print("Wait for CDONE\nFail", file=sys.stderr)
