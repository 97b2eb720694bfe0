"""`reynard user`: looks after accounts from the command line, whether or not the server is running."""

import asyncio
import functools
import os
import sys
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any, NamedTuple

import click

from ..config.load import dataFolder, readKeys
from ..config.plugins import storesOf
from ..config.sections import FileSection
from ..core.names import cleanName
from ..core.refusal import Refusal
from ..core.roles import ROLES, Role
from ..features.accounts.feature import AccountOptions
from ..features.accounts.passwords import Cost, checkNewPassword, hashPassword
from ..features.accounts.repository import DEFAULT_REALM, Account, AccountRepository
from ..interfaces import IStore
from ..store.location import makeStore
from .errors import CommandError
from .store import storeOptions

_ROLE = click.Choice(ROLES[1:])


class _Rules(NamedTuple):
    """What the YAML says about the accounts of one realm."""

    realm: str
    maxNameLength: int
    minPasswordLength: int
    isConsoleRealm: bool


def _rulesOf(file: FileSection, realm: str | None) -> _Rules:
    sections = [section for zone in file.zones.values() if (section := getattr(zone, "accounts", None))]
    realms = list(dict.fromkeys(section.realm for section in sections))
    if file.admin is not None and (file.admin.realm != DEFAULT_REALM or realm == DEFAULT_REALM):
        realms = list(dict.fromkeys([*realms, file.admin.realm]))
    if realms and realm not in realms and (realm is not None or len(realms) > 1):
        raise CommandError(f"Name one of the YAML's realms with --realm: {', '.join(realms)}.")
    realm = realm or next(iter(realms), DEFAULT_REALM)
    lengths = [section.minPasswordLength for section in sections if section.realm == realm]
    minLength = max(lengths, default=AccountOptions().minPasswordLength)
    return _Rules(realm, file.limits.maxNameLength, minLength, file.admin is not None and file.admin.realm == realm)


def _withAccounts(mayCreateStore: bool = False) -> Callable[[Callable[..., Awaitable[None]]], Callable[..., None]]:
    """Makes a command of an async function, which gets the realm's accounts and rules before its own arguments."""

    def decorate(work: Callable[..., Awaitable[None]]) -> Callable[..., None]:
        async def run(config: Path | None, data: Path | None, realm: str | None, **arguments: Any) -> None:
            file = readKeys(config) if config else FileSection()
            rules = _rulesOf(file, realm)
            store = _storeOf(file, dataFolder(config, data), mayCreateStore)
            await store.open()
            try:
                await work(AccountRepository(store, rules.realm, time.time, os.urandom), rules, **arguments)
            finally:
                await store.close()

        @click.option("--realm", help="The accounts' realm, if the YAML has several.")
        @storeOptions
        @functools.wraps(work)
        def command(**given: Any) -> None:
            try:
                asyncio.run(run(**given))
            except (Refusal, ValueError) as error:
                raise CommandError(error.message if isinstance(error, Refusal) else str(error)) from None

        return command

    return decorate


def _storeOf(file: FileSection, folder: Path, mayCreate: bool) -> IStore:
    # SQLAlchemy is slow to import.
    from ..store.urls import embeddedFile

    location = file.store or folder
    if (embedded := embeddedFile(location)) is not None and not os.path.exists(embedded):
        if not mayCreate:
            raise CommandError(f"There is no store at {embedded}. Check --config and --data.")
        # With a wrong --data, the server would never see the account.
        click.echo(f"There is no store at {embedded} yet, so this makes one.", err=True)
    return makeStore(location, asyncio.get_running_loop(), classes=storesOf(file), isVisitor=True)


@click.group()
def user() -> None:
    """Add accounts, and set their roles and passwords."""


@user.command()
@click.argument("name")
@click.option("--role", type=_ROLE, default="user", help="The account's role. admin also opens the console to it.")
@_withAccounts(mayCreateStore=True)
async def add(accounts: AccountRepository, rules: _Rules, name: str, role: Role) -> None:
    """Add an account. Asks for its password, or reads one line from standard input."""
    clean = cleanName(name, rules.maxNameLength)
    if await accounts.byName(clean) is not None:
        raise CommandError(f"The name {clean} is taken.")
    await accounts.create(clean, _askPassword(rules), role, hasConsole=role == "admin")
    click.echo(f"Added {clean}, with the role {role}.")


@user.command("role")
@click.argument("name")
@click.argument("role", type=_ROLE)
@_withAccounts()
async def setRole(accounts: AccountRepository, rules: _Rules, name: str, role: Role) -> None:
    """Set an account's role. It holds from the next login or reload. `admin` also opens the console to it."""
    account = await _accountNamed(accounts, name)
    lacksPassword = False
    if role == "admin":
        lacksPassword = not await accounts.grantConsole(account.key)
    else:
        await accounts.setRole(account.key, role)
    click.echo(f"{account.name} has the role {role}.")
    if lacksPassword and rules.isConsoleRealm:
        click.echo("The console takes a password. Set one with `reynard user password`, and run this again.")


@user.command()
@click.argument("name")
@_withAccounts()
async def password(accounts: AccountRepository, rules: _Rules, name: str) -> None:
    """Set an account's password, and revoke its tokens. A connection that is logged in stays."""
    account = await _accountNamed(accounts, name)
    await accounts.setPassword(account.key, _askPassword(rules))
    click.echo(f"{account.name} has a new password.")


@user.command("list")
@_withAccounts()
async def listAccounts(accounts: AccountRepository, rules: _Rules) -> None:
    """Print each account's role and name, and mark the admins who have no console access."""
    after = None
    while page := await accounts.page(after):
        for account in page:
            lacksConsole = (
                rules.isConsoleRealm and account.role == "admin" and not await accounts.hasConsole(account.key)
            )
            click.echo(f"{account.role:9} {account.name}{'  (no console access)' * lacksConsole}")
        after = page[-1].key


async def _accountNamed(accounts: AccountRepository, name: str) -> Account:
    if (account := await accounts.byName(name)) is None:
        raise CommandError(f"There is no account called {name!r}. Check --config, --data and --realm.")
    return account


def _askPassword(rules: _Rules) -> str:
    if sys.stdin.isatty():
        typed = click.prompt("Password", hide_input=True, confirmation_prompt=True)
    else:
        typed = sys.stdin.readline().removeprefix("\ufeff").rstrip("\r\n")
    checkNewPassword(typed, rules.minPasswordLength)
    return hashPassword(typed, Cost())
