"""What a face would skip in a PAM stack: checks that can be repeated ahead of it, and second factors, which cannot."""

from knownface.base.errors import RefusedError
from knownface_tools.login.pam_rules import PamFolders, Rule

SKIPS = "skips"  # the code of the refusal
_PASSWORDS = ("pam_unix", "pam_sss", "pam_ldap", "pam_krb5", "pam_winbind", "pam_systemd_home")
_PLUMBING = ("pam_deny", "pam_permit", "pam_env", "pam_faildelay", "pam_ecryptfs", "pam_localuser", "pam_usertype")
# These ask nothing of the person and change nothing, so they can be put ahead of the face as well.
_GATES = (
    "pam_nologin",
    "pam_succeed_if",
    "pam_shells",
    "pam_securetty",
    "pam_access",
    "pam_listfile",
    "pam_selinux_permit",
)


def gates_among(service: str, skipped: list[Rule], whole: list[Rule]) -> list[str]:
    """Refuses if the rules that are skipped require anything more than those checks and a password."""
    lockout = [rule for rule in whole if rule.module == "pam_faillock" and "preauth" in rule.arguments.split()]
    harmless = ("pam_unix", *_PLUMBING) + ("pam_faillock",) * bool(lockout)
    gates = []
    for rule in skipped:
        if rule in lockout or (rule.binding and rule.module in _GATES):
            gates.append(f"{rule.target} {rule.arguments}".strip())
        elif rule.binding and rule.module not in harmless:
            raise _refusal(service, rule.module)
    return list(dict.fromkeys(gates))


def check_password_is_enough(folders: PamFolders, service: str, rules: list[Rule]) -> None:
    """A second factor need not be `required`: it can be the only way past a pam_deny, as in Duo's own instructions."""
    modules = [inner.module for rule in rules for inner in folders.expand(rule, "auth") if not inner.is_ours]
    others = [module for module in modules if module not in (*_PLUMBING, *_GATES, "pam_faillock")]
    passwords = [module for module in others if module in _PASSWORDS] or others[:1]
    failed: list[str] = []
    if passwords and _can_deny(folders, rules, passwords, failed):
        raise _refusal(service, failed[-1] if failed else "pam_deny")


def _can_deny(folders: PamFolders, rules: list[Rule], passwords: list[str], failed: list[str]) -> bool:
    """With the right password and the gates passed, by any way through the stack. `failed` gains what may fail."""
    reached = {0}
    for n, rule in enumerate(inner for outer in rules for inner in folders.expand(outer, "auth", substacks=False)):
        if n not in reached:
            continue
        if rule.control == "substack":
            if _can_deny(folders, folders.included(rule, "auth"), passwords, failed):
                return True
            reached.add(n + 1)
            continue
        outcomes = _outcomes(rule, passwords)
        failed += [rule.module] * (len(outcomes) > 1 and rule.control != "optional")
        for succeeds in outcomes:
            action = rule.action(succeeds)
            if action in ("bad", "die") or (not succeeds and action in ("ok", "done")):
                return True
            if action != "done":
                reached.add(n + 1 + (int(action) if action.isdecimal() else 0))
    return False


def _outcomes(rule: Rule, passwords: list[str]) -> tuple[bool, ...]:
    if rule.module == "pam_deny" or "authfail" in rule.arguments.split():
        return (False,)
    sure = rule.module in (*passwords, *_PLUMBING, "pam_faillock") or (rule.binding and rule.module in _GATES)
    return (True,) if sure else (True, False)


def _refusal(service: str, module: str) -> RefusedError:
    return RefusedError(f"a face would skip {module}, which {service} requires; use the password there", SKIPS)
