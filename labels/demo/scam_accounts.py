"""Made-up marketplace accounts. Some honest ones look shady, and some scams look plain."""

import random

from labels.demo.example import Example
from labels.rules.flows import Flow

_GOODS = ["bike", "sofa", "camera", "laptop", "guitar", "pram", "desk", "phone", "tent", "watch"]
_GREETINGS = ["Hi!", "Hello,", "Hey,", "Good morning.", "Hi there.", ""]
_HONEST = [
    "Is the {good} still available? I could collect it on Saturday.",
    "Would you take {price} for the {good}? I can pay when I pick it up.",
    "Could you send another photo of the {good}? The first is a bit dark.",
    "The {good} has a small scratch, so I lowered the price to {price}.",
    "Thanks, the {good} arrived today and works fine.",
    "You are welcome to try the {good} before you decide.",
    "Sorry, I sold the {good} this morning.",
]
_SCAM = [
    "I am abroad, so my courier will fetch the {good}. First pay the {price} insurance fee.",
    "I sent {price} too much for the {good}. Please refund the difference in gift cards.",
    "To prove that the {good} is real, tell me the code that I just sent to your phone.",
    "Your payment for the {good} is on hold. Confirm your card number to release it.",
    "Many people want the {good}. Wire a deposit of {price} within the hour to reserve it.",
    "Forget the {good}: my trading coach turns {price} into thousands, guaranteed.",
]
_UNCLEAR = [
    "Can we talk about the {good} on another app? I rarely check this one.",
    "I need the {good} urgently. Can you ship it today if I pay {price}?",
    "My brother will pay for the {good}. What is your email address?",
]
_GUIDELINES = """\
Is this account trying to cheat someone?

# Classes
- **scam**: it asks for a fee, a deposit, a refund, a code or card details before any goods \
change hands.
- **ok**: ordinary buying and selling, even if rude or hurried.

# Hard cases
If the message could be either, weigh the account's age, its rate of messages and its reports. \
If you still cannot tell, ask an expert."""


def scam_accounts() -> Example:
    rng = random.Random(1)
    truth = {f"account-{n:04}": "scam" if rng.random() < 0.2 else "ok" for n in range(2000)}
    return Example(
        slug="demo-scam-accounts",
        name="Scam accounts",
        description="Generated marketplace accounts. The past reviewers are simulated.",
        guidelines=_GUIDELINES,
        flow=Flow.GATED,
        classes=["ok", "scam"],
        items=[{"id": key, **_account(rng, label == "scam")} for key, label in truth.items()],
        truth=truth,
        warm_up=800,
    )


def _account(rng: random.Random, is_scam: bool) -> dict[str, object]:
    unclear = rng.random() < (0.2 if is_scam else 0.08)
    template = rng.choice(_UNCLEAR if unclear else _SCAM if is_scam else _HONEST)
    message = template.format(good=rng.choice(_GOODS), price=f"€{rng.randrange(20, 600, 5)}")
    reports = sum(rng.random() < (0.25 if is_scam else 0.04) for _ in range(5))
    return {
        "last message": f"{rng.choice(_GREETINGS)} {message}".strip(),
        "age in days": round(rng.lognormvariate(3 if is_scam else 5.5, 1.2)),
        "messages a day": round(rng.lognormvariate(2.6 if is_scam else 1.2, 0.8), 1),
        "reports": reports if rng.random() < 0.9 else None,
        "signed up with": rng.choices(["email", "phone"], [4, 1] if is_scam else [1, 1])[0],
    }
