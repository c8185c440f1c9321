"""Where a device's messages go on the broker."""


def topic(device: str, *rest: str) -> str:
    return "/".join(("knownface", device, *rest))


def inbox(device: str, *rest: str) -> str:
    return topic(device, "in", *rest)


def outbox(device: str, *rest: str) -> str:
    return topic(device, "out", *rest)
