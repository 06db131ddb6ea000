"""A support agent's guardrail."""

REFUND_LIMIT = 500


def check_refund(amount):
    if amount > REFUND_LIMIT:
        raise PermissionError(f"refunds over {REFUND_LIMIT} need a person")
    return {"approved": amount}


def decide(tool, input):
    if tool == "read":
        return "deny" if input["path"].endswith(".env") else "allow"
    if tool == "refund" and input["amount"] <= REFUND_LIMIT:
        return "allow"
    return {"decision": "ask", "reason": f"{tool} needs approval"}
