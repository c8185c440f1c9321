"""What is known of each PAM service: who calls it, and what becomes of its messages."""

from knownface.base.errors import RefusedError
from knownface.commands.accounts import Login

# Their sessions have a way of their own to prompt, so the face is tried beside the password and not ahead of it.
LOCK_SCREENS = ("gdm-password", "kde")

# These start PAM only when someone at the computer asks to get in, so no script can have started it.
SCREENS = (*LOCK_SCREENS, "login")

# These show each PAM message as it comes. With greetd and lightdm that depends on the greeter, and su and doas write
# to their standard output, which may be a file.
SHOW_PROMPTS = (*SCREENS, "polkit-1", "sudo", "sudo-i")

# These have nowhere but a terminal to write to.
TERMINAL_ONLY = ("sudo", "sudo-i", "su", "su-l", "doas")


def shows_prompts(login: Login, service: str) -> bool:
    return service in SHOW_PROMPTS or service in login.insisted


def takes_a_face(login: Login, service: str) -> bool:
    """Being listed is not enough, as an older release or an editor can have listed any service."""
    return service in login.services and shows_prompts(login, service)


def check_shows_prompts(login: Login, service: str) -> None:
    if not shows_prompts(login, service):
        raise RefusedError(
            f"{service} is not known to show PAM's messages, so it takes no face; "
            f"to try whether it does, run: sudo knownface login test --service {service}"
        )
