"""Write the device's id into a config.toml that has none."""

from knownface.base.files import locked, write_atomically
from knownface.base.home import Home
from knownface.base.settings import read_toml

home = Home.open()
with locked(home.folder):
    if "device_id" not in read_toml(home.config):
        text = f'device_id = "{home.settings.device_id}"\n' + home.config.read_text("utf-8-sig")
        write_atomically(home.config, text.encode())
