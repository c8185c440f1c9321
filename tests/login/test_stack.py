"""What `login enable` writes, on the layouts that distributions ship."""

import pytest

from knownface.base.errors import RefusedError
from knownface.commands.accounts import Login
from knownface_tools.login import pam_stack, services
from knownface_tools.login.pam_rules import PamFolders

DEBIAN = {
    "etc/pam.d/common-auth": "auth [success=1 default=ignore] pam_unix.so nullok\nauth requisite pam_deny.so\n"
    "auth required pam_permit.so\n",
    "etc/pam.d/common-account": "account required pam_unix.so\n",
    "etc/pam.d/other": "@include common-auth\n@include common-account\n",
    "etc/pam.d/login": "auth requisite pam_nologin.so\n@include common-auth\n@include common-account\n",
    "etc/pam.d/greetd": "#%PAM-1.0\n@include login\n-auth optional pam_gnome_keyring.so\n",
    "usr/lib/pam.d/polkit-1": "@include common-auth\n@include common-account\n",
}
TRIXIE = DEBIAN | {
    "usr/lib/pam.d/kde": "auth requisite pam_nologin.so\nauth\trequired\tpam_succeed_if.so user != root\n"
    "@include common-auth\nauth optional pam_kwallet5.so\n@include common-account\n"
}
ARCH = {
    "etc/pam.d/system-auth": "auth required pam_faillock.so preauth\n"
    "-auth [success=2 default=ignore] pam_systemd_home.so\nauth [success=1 default=bad] pam_unix.so nullok\n"
    "auth [default=die] pam_faillock.so authfail\nauth required pam_env.so\nauth required pam_faillock.so authsucc\n",
    "etc/pam.d/system-login": "auth required pam_shells.so\nauth include system-auth\n",
    "usr/lib/pam.d/kde": "auth include system-login\n",
}
FEDORA = {
    "etc/pam.d/password-auth": "auth required pam_env.so\nauth [default=1 ignore=ignore success=ok] pam_localuser.so\n"
    "auth sufficient pam_unix.so\nauth sufficient pam_sss.so forward_pass\nauth required pam_deny.so\n",
    "etc/pam.d/gdm-password": "auth [success=done ignore=ignore default=bad] pam_selinux_permit.so\n"
    "auth substack password-auth\naccount required pam_nologin.so\n",
}
FEDORA_VENDOR = {name.replace("etc/pam.d/gdm", "usr/lib/pam.d/gdm"): text for name, text in FEDORA.items()}
UNIX, DENY = "auth required pam_unix.so\n", "auth requisite pam_deny.so\n"
PERMIT = "auth required pam_permit.so\n"
FINGER_OR_DIRECTORY = (
    "auth [success=3 default=ignore] pam_fprintd.so\nauth [success=2 default=ignore] pam_unix.so\n"
    f"auth [success=1 default=ignore] pam_sss.so\n{DENY}auth required pam_permit.so\nauth optional pam_cap.so\n"
)


def lay_out(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return PamFolders(root / "etc")


def contents(root):
    return {str(path.relative_to(root)): path.read_text() for path in root.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("files", "service", "gates"),
    [
        (DEBIAN, "login", []),
        (DEBIAN, "kde", []),
        (DEBIAN, "greetd", ["pam_nologin.so"]),
        (DEBIAN, "polkit-1", []),
        (TRIXIE, "kde", ["pam_nologin.so", "pam_succeed_if.so user != root"]),
        (ARCH, "kde", ["pam_shells.so", "pam_faillock.so preauth"]),
        (FEDORA, "gdm-password", ["pam_selinux_permit.so"]),
        (FEDORA_VENDOR, "gdm-password", ["pam_selinux_permit.so"]),
        (TRIXIE | {"etc/pam.d/kde": TRIXIE["usr/lib/pam.d/kde"]}, "kde", ["pam_succeed_if.so user != root"]),
        (DEBIAN | {"etc/pam.d/common-auth": FINGER_OR_DIRECTORY}, "login", []),
        (
            DEBIAN | {"etc/pam.d/login": UNIX + "auth required pam_shells.so \\ \n debug\n"},
            "login",
            ["pam_shells.so debug"],
        ),
    ],
)
def test_the_face_comes_after_every_check_and_disabling_undoes_it(tmp_path, files, service, gates):
    folders = lay_out(tmp_path, files)
    for _ in range(2):
        pam_stack.enable(folders, service, "/login.toml")
    after = contents(tmp_path)
    written = after.pop(f"etc/pam.d/{service}")
    assert after.items() <= files.items()
    assert [" ".join(line.partition("] ")[2].split()) for line in written.splitlines() if "[success=ignore" in line][
        1:
    ] == gates
    assert written.count(" stdout ") == 1
    assert pam_stack.is_current(folders, service, "/login.toml")
    pam_stack.disable(folders, service)
    assert contents(tmp_path) == files


@pytest.mark.parametrize(
    ("service", "more", "reason"),
    [
        ("sshd", {}, "remote"),
        ("common-auth", {}, "many kinds"),
        ("../passwd", {}, "not a PAM service"),
        ("gmd-password", {}, "no PAM service called"),
        ("gdm-autologin", {}, "not where a password"),
        ("polkit-1", {"usr/lib/systemd/system/polkit-agent-helper.socket": ""}, "hides who is asking"),
        (
            "greetd",
            {"etc/pam.d/login": "@include common-auth\nauth \\\n required pam_u2f.so\n"},
            "unknown rule .*pam_u2f",
        ),
        (
            "kde",
            {"etc/pam.d/other": "@include common-auth\nAUTH [success=ok default=die] pam_oath.so"},
            "unknown rule .*pam_oath",
        ),
        ("kde", {"etc/pam.d/common-auth": "auth [default=die] pam_faillock.so authfail\n"}, "unknown order"),
        *[
            ("login", {"etc/pam.d/login": text}, reason)
            for text, reason in [
                (f"{UNIX}auth \\\t\n required pam_duo.so\n", "unknown rule .*pam_duo"),
                (
                    f"{UNIX}auth [success=1 default=ignore] pam_duo.so\n{DENY}auth required pam_permit.so",
                    "unknown rule .*pam_duo",
                ),
                (f"{UNIX}auth sufficient pam_duo.so\n{DENY}", "unknown rule .*pam_duo"),
                (
                    f"@include common-auth\nauth sufficient pam_succeed_if.so user ingroup a\n{DENY}",
                    "unknown rule .*pam_succeed",
                ),
                (UNIX + DENY, "unknown order"),
                (f"{UNIX}auth optional pam_new.so\n", "unknown rule .*pam_new"),
                (f"{UNIX}auth required pam_sss.so\n", "unknown rule .*pam_sss"),
                (f"{UNIX}auth sufficient pam_u2f.so\n{DENY}", "unknown order"),
                (f"{UNIX}auth [success=1 default=ignore] pam_u2f.so\n{DENY}{PERMIT}", "unknown order"),
                (f"auth [success=1 default=ignore] pam_fprintd.so\n{DENY}{PERMIT}", "unknown order"),
                (f"auth [success=1 default=ignore] pam_unix.so\n{DENY}{DENY}{PERMIT}", "unknown order"),
                (FINGER_OR_DIRECTORY.replace("success=2", "success=1"), "unknown order"),
                (FINGER_OR_DIRECTORY.replace("3 default=ignore", "3 default=bad"), "unknown order"),
                (FEDORA["etc/pam.d/password-auth"].replace("auth sufficient pam_sss.so", "#"), "unknown order"),
                (ARCH["etc/pam.d/system-auth"].replace("[default=die]", "required"), "unknown order"),
                (ARCH["etc/pam.d/system-auth"].partition("\n")[2], "no preauth"),
                (f"account [success=1 default=ignore] pam_localuser.so\n{UNIX}", "jumps"),
                (f"{UNIX}auth required pam_shells.so \\ # more\n", "cannot read"),
                (f"{UNIX}auth required pam_shells.so \\\n# more\n debug\n", "cannot read"),
                (f"{UNIX}auth pam_duo.so\n", "cannot read"),
            ]
        ],
        (
            "login",
            FEDORA | {"etc/pam.d/login": f"auth substack password-auth\nauth sufficient pam_duo.so\n{DENY}"},
            "duo",
        ),
        ("kde", {"etc/pam.d/kde": "auth required pam_u2f.so\n@include common-auth\n"}, "unknown rule .*pam_u2f"),
        ("login", FEDORA | {"etc/pam.d/login": f"auth substack password-auth\n{DENY}"}, "unknown order"),
        ("greetd", {"etc/pam.d/login": "@include greetd\n"}, "includes itself"),
        ("login", {"etc/pam.d/login": "auth [success=1] pam_x.so\n@include common-auth\n"}, "unknown rule"),
    ],
)
def test_a_service_where_it_cannot_work_is_refused_with_the_reason(tmp_path, service, more, reason):
    folders = lay_out(tmp_path, DEBIAN | more)
    with pytest.raises(RefusedError, match=reason):
        pam_stack.enable(folders, service, "/login.toml")
    assert contents(tmp_path) == DEBIAN | more


def rules(text):
    return "".join(f"auth {rule.strip()}\n" for rule in text.split(";") if rule.strip())


ISREGULAR = "[default=1 ignore=ignore success=ok] pam_usertype.so isregular"
SHARED = {
    "Debian": "[success=1 default=ignore] pam_unix.so nullok; requisite pam_deny.so; required pam_permit.so",
    "Debian with sssd and encrypted homes": """[success=2 default=ignore] pam_unix.so nullok;
        [success=1 default=ignore] pam_sss.so use_first_pass; requisite pam_deny.so; required pam_permit.so;
        required pam_ecryptfs.so unwrap; optional pam_fscrypt.so; optional pam_cap.so""",
    "Debian with faillock": """requisite pam_faillock.so preauth; [success=3 default=ignore] pam_unix.so nullok;
        [success=2 default=ignore] pam_sss.so use_first_pass; [default=die] pam_faillock.so authfail;
        requisite pam_deny.so; required pam_permit.so""",
    "Debian with authsucc": """required pam_faillock.so preauth; [success=1 default=ignore] pam_unix.so nullok;
        [default=die] pam_faillock.so authfail; sufficient pam_faillock.so authsucc; requisite pam_deny.so;
        required pam_permit.so; optional pam_cap.so""",
    "Fedora": """required pam_env.so; required pam_faildelay.so delay=2000000; sufficient pam_fprintd.so;
        sufficient pam_unix.so nullok; required pam_deny.so""",
    "Fedora with sssd and faillock": f"""required pam_env.so; required pam_faildelay.so delay=2000000;
        required pam_faillock.so preauth silent; sufficient pam_fprintd.so; {ISREGULAR};
        [default=1 ignore=ignore success=ok] pam_localuser.so; sufficient pam_unix.so nullok; {ISREGULAR};
        sufficient pam_sss.so forward_pass; required pam_faillock.so authfail;
        optional pam_gnome_keyring.so only_if=login auto_start; required pam_deny.so""",
    "Arch": """required pam_faillock.so preauth; [success=2 default=ignore] pam_systemd_home.so;
        [success=1 default=bad] pam_unix.so try_first_pass nullok; [default=die] pam_faillock.so authfail;
        optional pam_permit.so; required pam_env.so; required pam_faillock.so authsucc""",
}
OWN = {
    "sudo": "include shared",
    "login": "optional pam_faildelay.so delay=3000000; requisite pam_nologin.so; include shared; optional pam_group.so",
    "kde": "required pam_shells.so; requisite pam_nologin.so; include shared; optional pam_kwallet5.so",
    "gdm-password": """[success=done ignore=ignore default=bad] pam_selinux_permit.so; substack shared;
        optional pam_gnome_keyring.so; include postlogin""",
}


@pytest.mark.parametrize("service", OWN)
@pytest.mark.parametrize("distribution", SHARED)
def test_a_stock_stack_is_edited_and_its_lockout_holds_for_a_face(tmp_path, distribution, service):
    files = {"shared": SHARED[distribution], service: OWN[service], "postlogin": ""}
    folders = lay_out(tmp_path, {f"etc/pam.d/{name}": rules(text) for name, text in files.items()})
    ahead, _, behind = pam_stack.with_face(folders, service, "/login.toml").partition(" stdout ")
    assert ("preauth" in ahead) == ("preauth" in SHARED[distribution])
    assert "shared" in behind


def test_the_face_goes_ahead_of_jumps_in_the_services_own_file(tmp_path):
    folders = lay_out(tmp_path, {"etc/pam.d/login": FINGER_OR_DIRECTORY})
    assert pam_stack.with_face(folders, "login", "/login.toml").endswith(f"/login.toml\n{FINGER_OR_DIRECTORY}")


def test_an_unknown_stack_in_a_vendors_file_gets_a_whole_file_to_make_by_hand(tmp_path):
    folders = lay_out(tmp_path, DEBIAN | {"usr/lib/pam.d/kde": "@include login\nauth optional pam_new.so\n"})
    with pytest.raises(pam_stack.UnknownStackError) as refusal:
        pam_stack.enable(folders, "kde", "/login.toml")
    lines = refusal.value.advice.split("\n\n")[1]
    assert "pam_nologin.so" in lines
    assert f"auth include {tmp_path}/usr/lib/pam.d/kde" in lines
    lay_out(tmp_path, {"etc/pam.d/kde": lines})
    assert pam_stack.is_current(folders, "kde", "/login.toml")


@pytest.mark.parametrize("service", ["hyprlock", "plasmalogin", "swaylock", "i3lock", "sddm", "lightdm", "brand-new"])
def test_a_service_that_is_not_known_to_show_prompts_is_refused_with_the_fix(tmp_path, service):
    with pytest.raises(RefusedError, match=f"not known to show.*login test --service {service}"):
        services.check_shows_prompts(Login(str(tmp_path / "login.toml")), service)


def test_a_vendors_file_that_comes_with_an_upgrade_is_taken_up(tmp_path):
    folders = lay_out(tmp_path, DEBIAN)
    pam_stack.enable(folders, "kde", "/login.toml")
    lay_out(tmp_path, TRIXIE)
    assert not pam_stack.is_current(folders, "kde", "/login.toml")
    assert "user != root" in pam_stack.with_face(folders, "kde", "/login.toml")
