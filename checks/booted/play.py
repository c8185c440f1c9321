"""Play one story on the booted machine: play.py STORY."""

import sys
import traceback

import rig
from fresh import fresh
from upgrade import after_the_power_cut, upgrade

story = {story.__name__: story for story in (fresh, upgrade, after_the_power_cut)}[sys.argv[1]]
try:
    rig.plug_in_hardware()
    story(rig.Doorstep())
    print(f"end of {story.__name__}")
except Exception:
    traceback.print_exc()
    print(rig.sh("knownface log; journalctl --boot --lines 40 --unit 'knownface*' --unit mosquitto"))
