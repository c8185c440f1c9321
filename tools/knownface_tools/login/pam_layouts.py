"""The PAM stacks in which the right password is known to be enough, so that a face may stand in for it.

Nothing here works out what PAM would do. Each known rule is spelt as a letter, and the stack must spell a known layout.
"""

import re

from knownface_tools.login.pam_rules import Rule

_MUST = ("required", "requisite")
# These ask nothing of the person and change nothing, so they can be put ahead of the face as well.
_GATES = ("nologin", "succeed_if", "shells", "securetty", "access", "listfile", "wheel", "selinux_permit")
_SET_UP = ("env", "faildelay", "ecryptfs")
_KEYRINGS = ("gnome_keyring", "kwallet", "kwallet5", "fscrypt", "mount")
_OTHER_WAYS_IN = ("sss", "ldap", "krb5", "winbind", "systemd_home", "fprintd", "u2f", "rootok")
_SKIP_ONE = ("[default=1 ignore=ignore success=ok]",)
_JUMP = re.compile(r"\[default=(ignore|bad) success=([1-9])]")

# A letter, its controls with their parts in alphabetical order, and its modules.
_LETTERS = (
    ("g", _MUST, _GATES),
    ("g", ("[default=bad ignore=ignore success=done]",), ("selinux_permit",)),
    ("l", _MUST, ("faillock preauth",)),
    ("x", ("required", "optional"), _SET_UP),
    ("x", ("optional",), (*_KEYRINGS, "cap", "group")),
    ("p", ("required", "optional"), ("permit",)),
    ("P", _MUST, ("unix",)),
    ("U", ("sufficient",), ("unix",)),
    ("w", ("sufficient", "[default=ignore success=done]"), _OTHER_WAYS_IN),
    ("R", _SKIP_ONE, ("usertype isregular",)),
    ("L", _SKIP_ONE, ("localuser",)),
    ("F", ("[default=die]",), ("faillock authfail",)),
    ("f", _MUST, ("faillock authfail",)),  # this counts a wrong password, and leaves the refusing to pam_deny
    ("S", ("required",), ("faillock authsucc",)),
    ("T", ("sufficient",), ("faillock authsucc",)),
    ("D", _MUST, ("deny",)),
)
_ROLES = {"faillock": ("preauth", "authfail", "authsucc"), "usertype": ("isregular", "issystem")}

# A way in that jumps is spelt as the length of its jump, followed by "u" for pam_unix and by "!" if its failure is
# final. Each must land just past the rules that refuse a wrong password, of which there are one or two.
_PAST_ONE = r"(((((6u?)?5u?)?4u?)?3u?)?2u?)?1(u!?)?[DF]"
_PAST_TWO = r"((((6u?)?5u?)?4u?)?3u?)?2(u!?)?[Ff]D"
_PASSWORD = (
    r"P",  # pam_unix alone
    rf"(?=\d*u)({_PAST_ONE}|{_PAST_TWO})x*([pS][xpS]*|TD)",  # Debian, Ubuntu and Arch
    r"(U(R?w)*|R?LU(R?w)+)[Ff]?x*D+",  # Fedora
)
# "|" is either end of a substack, which no part of the password's rules may cross.
_LAYOUT = re.compile(rf"[glxw|]*({'|'.join(_PASSWORD)})[glxp|]*")


def doubt_about(stack: list[Rule]) -> str | None:
    """Why the stack is not known to be safe, or None if it is."""
    letters = [_letter(rule) for rule in stack]
    if unknown := [rule for rule, letter in zip(stack, letters, strict=True) if not letter]:
        return f"the unknown rule '{unknown[0].control} {unknown[0].target}'"
    spelt = "".join(letters)
    if not _LAYOUT.fullmatch(spelt):
        return "an unknown order of rules, in which the right password may not be enough"
    if re.search("[FfST]", spelt) and "l" not in spelt:
        return "pam_faillock with no preauth rule, so a face would skip its lockout"
    return None


def is_gate(rule: Rule) -> bool:
    """Whether it is a check that can be repeated ahead of the face."""
    return _letter(rule) in ("g", "l")


def may_precede_the_face(rule: Rule) -> bool:
    return not rule.includes and _letter(rule) in ("g", "l", "x", "w")


def _letter(rule: Rule) -> str:
    """Empty for a rule that is not known."""
    if rule.control == "substack":
        return "|"
    name = rule.module.removeprefix("pam_")
    name = " ".join([name, *(word for word in rule.arguments.split() if word in _ROLES.get(name, ()))])
    control = f"[{' '.join(sorted(rule.control[1:-1].split()))}]" if rule.control.startswith("[") else rule.control
    if (jump := _JUMP.fullmatch(control)) and name in ("unix", *_OTHER_WAYS_IN):
        return jump[2] + "u" * (name == "unix") + "!" * (jump[1] == "bad")
    return next((letter for letter, controls, names in _LETTERS if control in controls and name in names), "")
