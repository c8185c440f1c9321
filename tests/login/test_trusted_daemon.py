"""A proof counts only for the question that was asked, whatever the daemon answers."""

from contextlib import nullcontext

import pytest

from knownface.base.errors import RefusedError
from knownface.commands.accounts import Login
from knownface_tools.login import mapping
from knownface_tools.login.trusted_daemon import TrustedDaemon


@pytest.mark.parametrize(
    ("changed", "reason"),
    [
        pytest.param({}, None, id="the right proof"),
        pytest.param({"person": "colleague"}, "another question", id="another person"),
        pytest.param({"nonce": "0" * 32}, "another question", id="another nonce"),
        pytest.param({"type": "arrived"}, "another question", id="another type"),
        pytest.param({"proof": "turn"}, "weaker", id="a weaker proof"),
    ],
)
def test_a_proof_that_differs_in_one_field_is_refused(tmp_path, monkeypatch, changed, reason):
    def answer(_socket, request, *_, **__):
        return {"type": "verified", "person": request["who"], "nonce": request["nonce"], "proof": "challenge"} | changed

    monkeypatch.setattr("knownface_tools.login.trusted_daemon.call", answer)
    login = Login(str(tmp_path / "login.toml"))
    login.accounts["ada"] = "owner"
    mapping.save(login)
    with pytest.raises(RefusedError, match=reason) if reason else nullcontext():
        assert TrustedDaemon(login, "ada").verify(1, None, at_screen=False) is None
