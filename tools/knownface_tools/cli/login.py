"""login and agent."""

import logging
import os
import pwd
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from knownface.base.errors import RefusedError
from knownface.base.files import locked, stamp
from knownface.client.fleet import Fleet
from knownface.client.targets import Local
from knownface.commands.access import AllowLogin
from knownface.commands.accounts import LOGIN_FILE, Login
from knownface.commands.people import Lookup
from knownface_tools.cli import output
from knownface_tools.cli.output import PATH, json_option
from knownface_tools.login import mapping, pam_stack, services, trial
from knownface_tools.login.pam_rules import PamFolders
from knownface_tools.login.trusted_daemon import TrustedDaemon

etc_option = click.option("--etc", type=PATH, default="/etc", show_default=True, help="Holds pam.d and knownface.")


def _login_file(etc: Path) -> Path:
    return etc.absolute() / Path(LOGIN_FILE).relative_to("/etc")


@contextmanager
def _editing(etc: Path) -> Iterator[Login]:
    if not os.access(etc, os.W_OK):
        raise RefusedError("only an administrator may change who can log in; run this command with sudo")
    path = _login_file(etc)
    path.parent.mkdir(exist_ok=True)
    path.parent.chmod(0o755)
    with locked(path.parent):
        settings = Login(str(path))
        yield settings
        mapping.save(settings)


@click.group()
def login() -> None:
    """Face login on this computer. Changes need sudo."""


@login.command("map")
@click.argument("account")
@click.argument("name")
@etc_option
def map_account(account: str, name: str, etc: Path) -> None:
    """Let the face of NAME stand for ACCOUNT. With --device, that device's camera does the looking."""
    mapping.find_account(account)
    with _editing(etc) as settings:
        target = output.target()
        if isinstance(target, Local) and not target.store.profile.can_verify:
            raise RefusedError("the paper profile never logs anyone in; use a standard home")
        outcome, *others = target.ask(Lookup(name))
        person = outcome.result().person
        if isinstance(target, Local):
            mapping.trust_home(settings, target.store.home)
            target.call(AllowLogin(person))  # in case their face came from a backup
        elif isinstance(target, Fleet) and outcome.device and not others:
            mapping.trust_device(settings, account, outcome.device, target.state)
        else:
            raise RefusedError("login trusts one device; name one with --device")
        settings.accounts[account] = person
    click.echo(f"the face of {name} stands for {account}")


@login.command()
@click.argument("account")
@etc_option
def unmap(account: str, etc: Path) -> None:
    """Let no face stand for ACCOUNT."""
    with _editing(etc) as settings:
        if settings.accounts.pop(account, None) is None:
            raise RefusedError(f"no face is mapped to {account!r}; see: knownface login list")
        Path(settings.pairing_file(account)).unlink(missing_ok=True)
    click.echo(f"no face stands for {account}")


@login.command("list")
@etc_option
@json_option
def list_mappings(etc: Path, as_json: bool) -> None:
    """The mapped accounts, and the services that take a face."""
    settings = Login(str(_login_file(etc)))
    taking = [service for service in settings.services if services.takes_a_face(settings, service)]
    shared = {"camera": settings.device or "local", "services": taking}
    table = [{"account": account, "person": person, **shared} for account, person in settings.accounts.items()]
    output.print_table(table, ("account", "person", "camera", "services"), as_json, "no face is mapped to an account")


@login.command()
@click.argument("service", required=False)
@click.option("--again", is_flag=True, help="Rewrite the lines of every enabled service, as after an upgrade.")
@click.option("--insist", "code", metavar="CODE", help="The code that SERVICE showed after `login test --service`.")
@etc_option
def enable(service: str | None, again: bool, code: str | None, etc: Path) -> None:
    """Add face login to one PAM SERVICE, such as gdm-password, kde, login or polkit-1. The password still works."""
    if (service is not None) == again or (again and code is not None):
        raise click.UsageError("give either a SERVICE or --again")
    folders = PamFolders(etc)
    with _editing(etc) as settings:
        if service is not None:
            pam_stack.check_service(folders, service)
            if code is not None:
                trial.conclude(settings, service, code)
            services.check_shows_prompts(settings, service)
            _add_lines(folders, service, settings)
        # The others too, as one of them may be included by this one, with lines that would run the helper twice.
        others = [name for name in settings.services if name != service]
        renewed = ", ".join(name for name in others if _renew(folders, name, settings))
        for name in [name for name in settings.trials if not trial.is_running(settings, name)]:
            _end(folders, name, settings)
        settings.services = sorted({*settings.services, *([service] if service else [])})
    if service:
        click.echo(f"{service} now takes a face; try it with: knownface login test")
    else:
        click.echo(f"renewed the lines of: {renewed}" if renewed else "no lines were renewed")


def _add_lines(folders: PamFolders, service: str, settings: Login) -> None:
    try:
        pam_stack.enable(folders, service, settings.path)
    except pam_stack.UnknownStackError as refusal:
        click.echo(refusal.advice)
        if services.takes_a_face(settings, service):
            click.echo(f"Its older lines still take a face. To end that, run: sudo knownface login disable {service}")
        raise


def _renew(folders: PamFolders, service: str, settings: Login) -> bool:
    try:
        pam_stack.check_service(folders, service)
        services.check_shows_prompts(settings, service)
        pam_stack.enable(folders, service, settings.path)
    except RefusedError as refusal:
        output.fail(f"{service} is disabled: {refusal}")
        _end(folders, service, settings)
        return False
    return True


def _end(folders: PamFolders, service: str, settings: Login) -> None:
    """The helper acts only for a listed service, so this ends face login even where its lines must stay."""
    if not pam_stack.disable(folders, service):
        output.note(f"the lines in {folders.own / service} now do nothing; only you can safely take them out")
    settings.services = [name for name in settings.services if name != service]
    settings.insisted.pop(service, None)
    settings.trials.pop(service, None)


@login.command("test")
@click.argument("account", required=False)
@click.option("--service", help="Instead, try whether this PAM service shows prompts. Needs sudo.")
@etc_option
def test_login(account: str | None, service: str | None, etc: Path) -> None:
    """Check the set-up, and take the challenge as ACCOUNT (by default, you). Nothing locks, and no failure counts."""
    from knownface_tools.login.rehearsal import rehearse

    account = account or os.environ.get("SUDO_USER") or pwd.getpwuid(os.getuid()).pw_name
    if service is None:
        rehearse(Login(str(_login_file(etc))), PamFolders(etc), account, click.echo)
        return
    with _editing(etc) as settings:
        pam_stack.check_service(PamFolders(etc), service)
        trial.begin(settings, service, account)
        _add_lines(PamFolders(etc), service, settings)
    click.echo(
        f"For an hour, {service} shows {account} a code in two halves, and takes no face.\n"
        "Bring up its password prompt, and type nothing. If the halves appear there one after the other, run:\n"
        f"    sudo knownface login enable {service} --insist CODE\n"
        "If they appear only together, after a password or in a log, nobody could follow prompts there, so run:\n"
        f"    sudo knownface login disable {service}"
    )


@login.command()
@click.argument("service", required=False)
@click.option("--all", "everywhere", is_flag=True, help="Every service that has it.")
@etc_option
def disable(service: str | None, everywhere: bool, etc: Path) -> None:
    """Take face login out of SERVICE, leaving its file as it was before."""
    if (service is not None) == everywhere:
        raise click.UsageError("give either a SERVICE or --all")
    with _editing(etc) as settings:
        listed = [*settings.services, *settings.trials]
        if service is not None and service not in listed and not PamFolders(etc).find(service):
            raise RefusedError(f"there is no PAM service called {service!r}; see: knownface login list")
        for name in listed if service is None else [service]:
            _end(PamFolders(etc), name, settings)
            click.echo(f"{name} does not try the face")
    if settings.accounts and (everywhere or service in services.LOCK_SCREENS):
        output.note("a running agent still unlocks by face; to end that too, run: sudo knownface login unmap ACCOUNT")


@click.command()
@click.option("--config", type=PATH, help="By default agent.toml in ~/.config/knownface, if it is there.")
@etc_option
def agent(config: Path | None, etc: Path) -> None:
    """Lock this session when its owner leaves, unlock it when they return and give proof, and run their commands."""
    from knownface_tools.login.agent import Agent
    from knownface_tools.login.agent_settings import read_agent_settings
    from knownface_tools.login.desktop import Desktop

    logging.basicConfig(level=logging.INFO, format="%(message)s")
    settings = read_agent_settings(config)
    path, account, desktop = _login_file(etc), pwd.getpwuid(os.getuid()).pw_name, Desktop()
    while True:
        mapped = stamp(path)
        running = Agent(settings, TrustedDaemon(Login(str(path)), account), desktop)
        while stamp(path) == mapped:
            running.step(time.monotonic())
            time.sleep(running.poll_s)
