"""The page's requests about paired devices: pairing, how they stand, and bringing them into line."""

import msgspec
from flask import Blueprint

from knownface.base.address import Address
from knownface.base.settings import MqttSettings
from knownface.client import align
from knownface.client.differences import Difference
from knownface.client.pairing import Code
from knownface_tools.web import wire, wording
from knownface_tools.web.held import Held
from knownface_tools.web.roster import in_words
from knownface_tools.web.targets import OpenTargets
from knownface_tools.web.wire import Json


class _Pairing(msgspec.Struct):
    code: str
    broker: str
    username: str = ""
    password: str = ""


class _Unpairing(msgspec.Struct):
    force: bool = False


class _Told(msgspec.Struct):
    refusals: set[tuple[str, int]]  # by device and version


class _Comparing(msgspec.Struct):
    source: str | None = None


def device_routes(targets: OpenTargets) -> Blueprint:
    api, plans = Blueprint("devices", __name__), Held[align.Plan]()

    @api.post("/pulse")
    def pulse() -> Json:
        return {"devices": in_words(targets.overview()), "edition": targets.edition(wire.place())}

    @api.post("/pair")
    def pair() -> Json:
        form = wire.body(_Pairing)
        return targets.pair(Code.parse(form.code), Address.of(MqttSettings(form.broker, form.username, form.password)))

    @api.post("/unpair")
    def unpair() -> Json:
        force, fleet = wire.body(_Unpairing).force, targets.fleet(wire.place())
        with targets.changing:
            return {"revoked": fleet.unpair(wire.place(), force)}

    @api.post("/dismiss")
    def dismiss() -> Json:
        targets.fleet("all").dismiss(wire.body(_Told, wire.MAX_LIST_BYTES).refusals)
        return {}

    @api.post("/differences")
    def compare() -> Json:
        plan = align.compare(targets.fleet("all"), wire.body(_Comparing).source)
        left_out = [{"device": device, "error": wording.for_the_page(why)} for device, why in plan.left_out.items()]
        return {"plan": plans.add(plan), "differences": list(map(_shown, plan.differences)), "left_out": left_out}

    @api.post("/differences/<id>/align")
    def carry_out(id: str) -> list[Json]:
        plan, fleet = plans[id], targets.fleet("all")
        plans.discard(id)
        with targets.changing:
            return [_shown(one) | wire.plain([outcome])[0] for one, outcome in align.carry_out(fleet, plan)]

    return api


def _shown(one: Difference) -> Json:
    words = {"name": one.name, "difference": one.difference, "remedy": wording.advice_for_the_page(one.remedy)}
    return words | {"device": one.device, "settled": one.change is not None}
