import functools
import http.server
import shutil
import threading

import cv2
import numpy as np
import pytest

from harness.float_models import as_floats
from harness.originals import originals
from knownface.base.arrays import unit
from knownface.base.errors import ModelError
from knownface.vision import sface
from knownface.vision.network import Network
from knownface_tools.demo import faces
from knownface_tools.models.graph import read_layers
from knownface_tools.models.pull import SFACE, YUNET
from knownface_tools.models.tflite import Writer


@pytest.fixture
def hub(cli, tmp_path):
    root = tmp_path / "hub"
    for model in (YUNET, SFACE):
        (root / model.repository / "resolve/main").mkdir(parents=True)
        shutil.copy(originals() / model.file, root / model.repository / "resolve/main")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=root)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        cli.env = {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "KNOWNFACE_MODELS": str(tmp_path / "models"),
        }
        yield root
        server.shutdown()


def test_a_download_gives_the_same_models_as_a_folder(cli, hub, tmp_path, model_folder):
    cli("models", "pull")
    assert {p.name: p.read_bytes() for p in (tmp_path / "models").iterdir()} == {
        p.name: p.read_bytes() for p in model_folder.iterdir()
    }


def test_a_tampered_or_missing_download_writes_nothing(cli, hub, tmp_path):
    served = hub / SFACE.repository / "resolve/main" / SFACE.file
    served.write_bytes(served.read_bytes()[:-1] + b"!")
    assert "SHA-256" in cli.fails("models", "pull")
    served.unlink()
    assert "404" in cli.fails("models", "pull")
    assert "No such file" in cli.fails("models", "pull", "--from", tmp_path)
    assert not (tmp_path / "models").exists()


def test_a_missing_or_damaged_model_names_the_command(cli, clips, tmp_path, model_folder):
    cli.env = {"KNOWNFACE_MODELS": str(tmp_path / "models")}
    assert "missing; run: knownface models pull" in cli.fails("identify", clips.visit[5])
    shutil.copytree(model_folder, tmp_path / "models")
    (tmp_path / "models" / sface.MODEL).write_bytes((model_folder / sface.MODEL).read_bytes()[:5_000_000])
    assert "damaged; run: knownface models pull" in cli.fails("identify", clips.visit[5])


def test_the_converted_models_agree_with_opencv(models, model_folder, tmp_path):
    detector = cv2.FaceDetectorYN.create(
        as_floats(originals() / YUNET.file, tmp_path / "yunet.onnx"), "", (160, 120), 0.7
    )
    encoder = cv2.FaceRecognizerSF.create(as_floats(originals() / SFACE.file, tmp_path / "sface.onnx"), "")
    network = Network(model_folder / sface.MODEL)
    for frame in faces.carphone_frames()[:60:12] + faces.orl_frames(3, (1, 2), 1):
        (theirs,), (ours,) = detector.detect(frame)[1], models.detector.detect(frame)
        assert ours.score == pytest.approx(theirs[-1], abs=0.002)
        assert ours.width == pytest.approx(theirs[2], abs=0.1)
        assert np.abs(np.array(ours.landmarks) - theirs[4:14].reshape(5, 2) @ [1, 1j]).max() < 2.5  # ours are averaged
        crop = encoder.alignCrop(frame, theirs)
        assert unit(network.run(crop[..., ::-1])[0]) @ unit(encoder.feature(crop)[0]) > 0.998


def test_running_in_bands_changes_no_template(models, tmp_path):
    layers = read_layers((originals() / SFACE.file).read_bytes())
    writer = Writer(layers[0].inputs[0], sface.SIDE_PX, sface.SIDE_PX)
    for layer in layers:
        writer.add(layer)
    (tmp_path / sface.MODEL).write_bytes(writer.finish([[layers[-1].output]]))
    whole = sface.SFace(tmp_path)
    for frame in faces.orl_frames(3, (1, 2, 3), 1):
        (face,) = models.detector.detect(frame)
        assert whole.encode(frame, face).template @ models.encoder.encode(frame, face).template > 0.999


@pytest.mark.parametrize("value", [1.0, np.nan])
def test_an_encoder_that_gives_everyone_one_vector_is_refused(model_folder, monkeypatch, value):
    monkeypatch.setattr(Network, "run", lambda *_: np.full((1, 128), value, np.float32))
    with pytest.raises(ModelError, match="does not work on this runtime"):
        sface.SFace(model_folder)
