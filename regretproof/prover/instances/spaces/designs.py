"""Spaces made of coins, each tossed in some round, with layouts in which the declarations hold by construction."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce
from itertools import combinations, product
from math import prod
from typing import Literal, NamedTuple

from regretproof.logic.normal import normal
from regretproof.logic.terms import ONE, Term, num, var
from regretproof.prover.instances.spaces.copies import MARK, is_within
from regretproof.prover.instances.spaces.demands import Demands
from regretproof.prover.instances.spaces.space import FiniteSpace, Key, Layout, Partition, partition

CHANCE = f"chance{MARK}q"
_NEVER = 10**6  # the round of a coin that no round shows
MAX_FREE, MAX_PINNED = 32, 1024  # outcomes: where values are searched for, and where they are set
_MAX_CHOSEN = 5  # coins among which one or two are picked
_MAX_ARMS = 8


class Coin(NamedTuple):
    round: int = _NEVER
    sides: int = 2
    owners: tuple[Key, ...] = ()  # the entries that are independent, fresh or drawn by depending on it alone


@dataclass(frozen=True)
class Design:
    coins: tuple[Coin, ...] = ()  # in the order of their rounds
    chances: Literal["fair", "free", "alike"] = "fair"  # the others are unknowns, for each coin or one for all
    # What the first round shows beside its own coins: how many coins fell on their first side, or all of them.
    leak: Literal["", "count", "all"] = ""
    pinned: bool = False  # an entry that has a coin of its own takes two set values
    parity: Key | None = None  # an independent entry that depends on the parity of the coins

    @property
    def size(self) -> int:
        return prod(coin.sides for coin in self.coins)


def designs(demands: Demands, rounds: Sequence[int]) -> Iterator[tuple[float, Design]]:
    """Each with a penalty, which is low for a design that is small and likely to serve."""
    pool = _pool(demands, rounds)
    needed = [coin for coin in pool if _is_needed(coin, demands)]
    one_arm = 1.5 if any(arms == 1 for _, arms in demands.draws.values()) else 0  # nothing is then drawn
    for design, penalty in _variants(pool, needed, [Coin(each) for each in rounds], demands):
        if design.size <= (MAX_PINNED if design.pinned else MAX_FREE):
            yield penalty + one_arm, replace(design, coins=tuple(sorted(design.coins)))


def every_coin(demands: Demands, rounds: Sequence[int]) -> Design:
    """The design in which all that can vary does, between two set values."""
    return Design(tuple(sorted(_pool(demands, rounds))), pinned=True)


def _pool(demands: Demands, rounds: Sequence[int]) -> list[Coin]:
    own = _own_coins(demands)
    return [*own, *[Coin(each) for each in rounds if all(coin.round != each for coin in own)]] or [Coin()]


def _variants(
    pool: list[Coin], needed: list[Coin], spare: list[Coin], demands: Demands
) -> Iterator[tuple[Design, float]]:
    whole, owned = Design(tuple(pool)), [coin for coin in pool if coin.owners]
    yield whole, 0
    yield replace(whole, chances="free"), 1.6
    if demands.lawful:  # a search for values would seldom meet a bound at all points
        yield replace(whole, pinned=True), -0.2
        yield Design((pool[-1]._replace(owners=()),), pinned=True), 0.3
    elif len(pool) > 2:
        yield replace(whole, pinned=True), 2.5
    optional = [coin for coin in pool if coin not in needed][:_MAX_CHOSEN]
    for count in range(min(len(optional), 3)):
        for chosen in combinations(optional, count):
            if coins := (*needed, *chosen):
                yield Design(coins), 0.9 + count / 2
                yield Design(coins, chances="free"), 3.5 + count
    if len(demands.independent) > 1:  # two declarations say nothing about each other
        shared = _shared(owned, demands)
        yield Design((*shared, *[coin for coin in pool if not coin.owners])), 0.4
        if len(owned) == 3:
            yield Design(tuple(owned[:2]), parity=owned[2].owners[0]), 1.5
    for extra in dict.fromkeys([*spare, Coin()]):
        yield Design((*needed, extra)), 1.2
        yield Design((*pool, extra)), 2.2
        yield Design((*pool, extra), chances="free"), 5
    if spare and any(coin.round > spare[0].round for coin in owned):
        yield Design(tuple(owned), leak="all"), 0.7
        yield Design(tuple(owned), leak="count"), 0.8
    if len(pool) <= 2:
        wider = Design((pool[0]._replace(sides=max(3, pool[0].sides)), *pool[1:]))
        yield wider, 2
        yield replace(wider, chances="free"), 3.2
    if len(pool) == 1 and pool[0].sides == 2:
        widest = Design((pool[0]._replace(sides=4),))
        yield widest, 3
        yield replace(widest, chances="free"), 4
    for key in demands.varying[:1]:  # a die, with a side for each value
        others = [coin for coin in needed if coin.owners not in ((), (key,))]
        die = Design((Coin(_round_of(key, demands), len(demands.values[key]), (key,)), *others))
        if len(demands.values[key]) > 2:
            yield die, 0.1
        yield replace(die, chances="free"), 1


def _own_coins(demands: Demands) -> list[Coin]:
    """One for each entry that is declared independent, and one for all that is fresh in a round."""
    members = list(dict.fromkeys(key for keys in demands.independent for key in keys))
    smallest = [key for key in members if not any(other != key and is_within(other, key) for other in members)]
    coins = [Coin(_round_of(key, demands), 2, (key,)) for key in smallest if key not in demands.draws]
    coins += [Coin(rounds, min(arms, _MAX_ARMS), (key,)) for key, (rounds, arms) in demands.draws.items()]
    others = {key: each for key, each in demands.fresh.items() if key not in {*smallest, *demands.draws}}
    for rounds in sorted(set(others.values())):
        coins.append(Coin(rounds, 2, tuple(key for key in others if others[key] == rounds)))
    return [coin for coin in coins if coin.sides > 1 and coin.round >= 1]


def _round_of(key: Key, demands: Demands) -> int:
    related = [each for other, each in demands.known if is_within(key, other) or is_within(other, key)]
    return min(related, default=_NEVER)


def _is_needed(coin: Coin, demands: Demands) -> bool:
    if coin.owners:
        return any(is_within(key, owner) or is_within(owner, key) for key in demands.varying for owner in coin.owners)
    return any(_round_of(key, demands) == coin.round for key in demands.varying)


def _shared(coins: list[Coin], demands: Demands) -> list[Coin]:
    """As few coins as can be, with no two members of one declaration on the same."""
    found: list[Coin] = []
    for coin in coins:
        rivals = {key for keys in demands.independent if not set(keys).isdisjoint(coin.owners) for key in keys}
        for place, other in enumerate(found):
            if other[:2] == coin[:2] and rivals.isdisjoint(other.owners):
                found[place] = other._replace(owners=(*other.owners, *coin.owners))
                break
        else:
            found.append(coin)
    return found


def built(design: Design, demands: Demands, first_round: int) -> tuple[FiniteSpace, Layout]:
    coins = design.coins
    tosses = list(product(*[range(coin.sides) for coin in coins]))

    def seen(places: Sequence[int]) -> Partition:
        return partition(tuple(toss[place] for place in places) for toss in tosses)

    news = {
        coin.round: seen([place for place, other in enumerate(coins) if other.round == coin.round])
        for coin in coins
        if coin.round != _NEVER
    }
    if design.leak:
        leaked = [toss if design.leak == "all" else toss.count(0) for toss in tosses]
        news[first_round] = partition(zip(leaked, news.get(first_round, leaked), strict=True))
    space = FiniteSpace(tuple(_factors(design, demands, toss) for toss in tosses), news)

    ties = [(key, space.settled(rounds)) for key, rounds in demands.known]
    ties += [(key, tuple(space.outcomes)) for key in demands.computed]  # so that a recursion has no cycle of names
    for key in dict.fromkeys([*[key for keys in demands.independent for key in keys], *demands.fresh]):
        own = [place for place, coin in enumerate(coins) if any(is_within(each, key) for each in coin.owners)]
        ties.append((key, partition(sum(toss) % 2 for toss in tosses) if key == design.parity else seen(own)))
    pins = {key: tuple(values[toss[place]] for toss in tosses) for key, place, values in _pins(design, demands)}
    return space, Layout(tuple(ties), pins)


def _pins(design: Design, demands: Demands) -> Iterator[tuple[Key, int, Sequence[Term]]]:
    """The entries whose values are not searched for, each with its coin and its value on each side."""
    varying, owners = demands.varying, [key for coin in design.coins for key in coin.owners]
    for place, coin in enumerate(design.coins):
        for key in coin.owners:
            if key in demands.draws:
                yield key, place, [num(arm + 1) for arm in range(coin.sides)]
            elif key in varying and len(demands.values[key]) == coin.sides:
                yield key, place, [each if each.free else normal(each) for each in demands.values[key][::-1]]
            elif coin.sides == 2 and design.pinned:
                yield key, place, demands.extremes(key)
    if not design.pinned:
        return
    # Such as the steps of a martingale. Those that share a coin take turns in their sign.
    centred = [key for key, _ in demands.known if key[0] in demands.averaged]
    others = [key for key in dict.fromkeys([*centred, *demands.lawful]) if key not in owners]
    for count, key in enumerate(others):
        places = [place for place, coin in enumerate(design.coins) if coin.round <= _round_of(key, demands)]
        if places and design.coins[places[-1]].sides == 2:
            is_flipped = key in demands.lawful and count % 2
            yield key, places[-1], demands.extremes(key)[:: -1 if is_flipped else 1]


def _factors(design: Design, demands: Demands, toss: tuple[int, ...]) -> tuple[Term, ...]:
    factors = []
    for place, (coin, side) in enumerate(zip(design.coins, toss, strict=True)):
        if design.chances == "fair":
            factors.append(num(Fraction(1, coin.sides)))
            continue
        is_free = {*demands.fresh, *[key for keys in demands.independent for key in keys]}.isdisjoint(coin.owners)
        earlier = [toss[k] for k in range(place) if design.coins[k].round < coin.round]
        past = "".join(map(str, earlier)) if is_free else ""
        own = f"{place}_{past}" if design.chances == "free" else ""
        chances = [var(f"{CHANCE}{own}_{each}") for each in range(coin.sides - 1)]
        factors.append([*chances, reduce(Term.__sub__, chances, ONE)][side])
    return tuple(factors)
