"""`reynard user`: looks after accounts from the command line, whether or not the server is running."""

import asyncio
import os
import sys
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any, NamedTuple

import click

from ..config import ConfigError
from ..config.load import dataFolder, readKeys
from ..config.plugins import storesOf
from ..config.sections import FileSection
from ..core.names import cleanName
from ..core.refusal import Refusal
from ..core.roles import ROLES, Role
from ..features.accounts.feature import AccountOptions
from ..features.accounts.passwords import Cost, checkNewPassword, hashPassword
from ..features.accounts.repository import DEFAULT_REALM, Account, AccountRepository
from ..store.errors import StoreError
from ..store.location import makeStore
from .store import Command, storeOptions

_ROLE = click.Choice(ROLES[1:])


class _Rules(NamedTuple):
    realm: str
    maxNameLength: int
    minPasswordLength: int
    isOfConsole: bool


def _rulesOf(file: FileSection, realm: str | None) -> _Rules:
    sections = [section for zone in file.zones.values() if (section := getattr(zone, "accounts", None))]
    realms = list(dict.fromkeys(section.realm for section in sections))
    if file.admin is not None and (file.admin.realm != DEFAULT_REALM or realm == DEFAULT_REALM):
        realms = list(dict.fromkeys([*realms, file.admin.realm]))
    if realms and realm not in realms and (realm is not None or len(realms) > 1):
        raise ValueError(f"Name one of the YAML's realms with --realm: {', '.join(realms)}.")
    realm = realm or next(iter(realms), DEFAULT_REALM)
    lengths = [section.minPasswordLength for section in sections if section.realm == realm]
    minLength = max(lengths, default=AccountOptions().minPasswordLength)
    return _Rules(realm, file.limits.maxNameLength, minLength, file.admin is not None and file.admin.realm == realm)


def _onStore(command: Command) -> Command:
    return click.option("--realm", help="The accounts' realm, if the YAML has several.")(storeOptions(command))


@click.group()
def user() -> None:
    """Add accounts, and set their roles and passwords."""


@user.command()
@click.argument("name")
@click.option("--role", type=_ROLE, default="user")
@_onStore
def add(name: str, role: Role, **place: Any) -> None:
    """Add an account. Asks for its password, or reads one line from standard input."""

    async def work(book: AccountRepository, rules: _Rules) -> None:
        clean = cleanName(name, rules.maxNameLength)
        if await book.byName(clean) is not None:
            raise Refusal("nameTaken", f"The name {clean} is taken.")
        await book.create(clean, _askPassword(rules), role, hasConsole=role == "admin")
        click.echo(f"Added {clean}, with the role {role}.")

    _run(work, mayCreate=True, **place)


@user.command("role")
@click.argument("name")
@click.argument("role", type=_ROLE)
@_onStore
def setRole(name: str, role: Role, **place: Any) -> None:
    """Set an account's role. It holds from the next login or reload. `admin` also opens the console to it."""

    async def work(book: AccountRepository, rules: _Rules) -> None:
        account = await _named(book, name)
        lacksPassword = False
        if role == "admin":
            lacksPassword = not await book.grantConsole(account.key)
        else:
            await book.setRole(account.key, role)
        click.echo(f"{account.name} has the role {role}.")
        if lacksPassword and rules.isOfConsole:
            click.echo("The console takes a password. Set one with `reynard user password`, and run this again.")

    _run(work, **place)


@user.command()
@click.argument("name")
@_onStore
def password(name: str, **place: Any) -> None:
    """Set an account's password, and revoke its tokens."""

    async def work(book: AccountRepository, rules: _Rules) -> None:
        account = await _named(book, name)
        await book.setPassword(account.key, _askPassword(rules))
        click.echo(f"{account.name} has a new password.")

    _run(work, **place)


@user.command("list")
@_onStore
def listAccounts(**place: Any) -> None:
    """Print each account's role and name, and mark the admins who have no console access."""

    async def work(book: AccountRepository, rules: _Rules) -> None:
        after = None
        while page := await book.page(after):
            for account in page:
                isShutOut = rules.isOfConsole and account.role == "admin" and not await book.hasConsole(account.key)
                click.echo(f"{account.role:9} {account.name}{'  (no console access)' * isShutOut}")
            after = page[-1].key

    _run(work, **place)


async def _named(book: AccountRepository, name: str) -> Account:
    if (account := await book.byName(name)) is None:
        raise Refusal("noSuchUser", f"There is no account called {name!r}. Check --config, --data and --realm.")
    return account


def _askPassword(rules: _Rules) -> str:
    if sys.stdin.isatty():
        typed = click.prompt("Password", hide_input=True, confirmation_prompt=True)
    else:
        typed = sys.stdin.readline().removeprefix("\ufeff").rstrip("\r\n")
    checkNewPassword(typed, rules.minPasswordLength)
    return hashPassword(typed, Cost())


def _run(
    work: Callable[[AccountRepository, _Rules], Awaitable[None]],
    config: Path | None,
    data: Path | None,
    realm: str | None,
    mayCreate: bool = False,
) -> None:
    # SQLAlchemy is slow to import.
    from ..store.urls import embeddedFile

    async def main() -> None:
        file = readKeys(config) if config else FileSection()
        rules = _rulesOf(file, realm)
        location = file.store or dataFolder(config, data)
        if (embedded := embeddedFile(location)) is not None and not os.path.exists(embedded):
            if not mayCreate:
                raise StoreError(f"There is no store at {embedded}. Check --config and --data.")
            # With a wrong --data, the server would never see the account.
            click.echo(f"There is no store at {embedded} yet, so this makes one.", err=True)
        store = makeStore(location, asyncio.get_running_loop(), classes=storesOf(file), isVisitor=True)
        await store.open()
        try:
            await work(AccountRepository(store, rules.realm, time.time, os.urandom), rules)
        finally:
            await store.close()

    try:
        asyncio.run(main())
    except (ConfigError, StoreError, Refusal, ValueError) as error:
        click.echo(error.message if isinstance(error, Refusal) else str(error), err=True)
        raise SystemExit(1) from None
