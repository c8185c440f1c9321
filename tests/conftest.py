import os
import random
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

from harness.actors import Follower, Loop, public_stills
from harness.commands import Cli
from harness.mosquitto import Mosquitto
from knownface.base.settings import Settings
from knownface.vision.models import open_models
from knownface_tools.demo import faces

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_sessionfinish(session):
    if os.environ.get("CI") and session.config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session", autouse=True)
def model_folder(tmp_path_factory):
    """Also keeps every test away from a real home."""
    folder = tmp_path_factory.mktemp("models")
    os.environ["KNOWNFACE_HOME"] = str(tmp_path_factory.mktemp("stray"))
    if ready := os.environ.get("KNOWNFACE_TEST_MODELS"):  # converted elsewhere, for tflite-runtime
        shutil.copytree(ready, folder, dirs_exist_ok=True)
    os.environ["KNOWNFACE_MODELS"] = str(folder)
    if not ready:
        from harness.originals import originals  # it needs onnx

        Cli(os.environ["KNOWNFACE_HOME"])("models", "pull", "--from", originals())
    return folder


@pytest.fixture(scope="session")
def models(model_folder):
    return open_models(Settings())


@pytest.fixture(scope="session")
def footage():
    if not os.environ.get("KNOWNFACE_FOOTAGE"):
        pytest.skip("needs the research footage, which may not be republished; set KNOWNFACE_FOOTAGE")
    return Path(os.environ["KNOWNFACE_FOOTAGE"]).absolute()


@pytest.fixture(scope="session")
def clips(tmp_path_factory):
    """For a few ORL subjects: a clip to enroll from, and a visit made of other photos."""
    folder, subjects = tmp_path_factory.mktemp("clips"), (5, 22, 30, 7)
    return SimpleNamespace(
        enroll={n: faces.write_clip(folder / f"enroll{n}.mp4", faces.orl_frames(n, range(1, 9), 3)) for n in subjects},
        visit={n: faces.write_clip(folder / f"visit{n}.mp4", faces.orl_frames(n, (9, 10), 15)) for n in subjects},
        empty=faces.write_clip(folder / "empty.mp4", faces.empty_frames(1)),
    )


@pytest.fixture
def cli(tmp_path):
    return Cli(tmp_path / "home")


@pytest.fixture(scope="session")
def _two_people(tmp_path_factory, clips, model_folder):
    cli = Cli(tmp_path_factory.mktemp("two") / "home")
    cli("init", "--device-id", "test")
    cli("enroll", "Five", clips.enroll[5])
    cli("enroll", "Twenty-two", clips.enroll[22])
    return cli.home


@pytest.fixture
def enrolled(cli, _two_people):
    """A home that knows subjects 5 and 22. The others are strangers."""
    shutil.copytree(_two_people, cli.home)
    return cli


@pytest.fixture
def mosquitto(tmp_path):
    with Mosquitto(tmp_path / "mosquitto") as broker:
        yield broker


@pytest.fixture(scope="session")
def _turners(tmp_path_factory, models):
    cli, stills = Cli(tmp_path_factory.mktemp("turners") / "home"), [public_stills(n, models) for n in (39, 26, 23)]
    cli("init", "--device-id", "test")
    for name, own in zip(("Owner", "Other"), stills, strict=False):
        cli("enroll", name, faces.write_clip(cli.home.parent / f"{name}.mp4", [own[angle] for angle in sorted(own)]))
    return cli.home, stills


@pytest.fixture
def turners(cli, _turners):
    """`cli`'s home knows Owner and Other. Gives actors who follow prompts, and a photo of the owner."""
    shutil.copytree(_turners[0], cli.home)
    owner, other, stranger = (Follower(stills, random.Random(1)) for stills in _turners[1])
    return SimpleNamespace(owner=owner, other=other, stranger=stranger, photo=Loop([_turners[1][0][0]], 1))
