"""What is known of each PAM service: who calls it, and what becomes of its messages."""

# Their sessions have a way of their own to prompt, so the face is tried beside the password and not ahead of it.
LOCK_SCREENS = ("gdm-password", "kde")

# Where someone is plainly asking to get in, and no script can have started it.
SCREENS = (
    *LOCK_SCREENS,
    *("login", "greetd", "lightdm"),
    *("cinnamon-screensaver", "mate-screensaver", "xfce4-screensaver", "xscreensaver", "hyprlock"),
)

# These have nowhere but a terminal to write to.
TERMINAL_ONLY = ("sudo", "sudo-i", "su", "su-l", "doas")

_AFTER_THE_PASSWORD = "shows no PAM messages, and calls PAM only once a password is typed"
NO_PROMPTS = {
    "swaylock": _AFTER_THE_PASSWORD,
    "i3lock": _AFTER_THE_PASSWORD,
    "sddm": _AFTER_THE_PASSWORD,
}
