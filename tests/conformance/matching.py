"""Compares what a client has with what a scenario expects."""


def matches(actual, expected):
    if isinstance(expected, dict):
        if "$not" in expected:
            return not matches(actual, expected["$not"])
        if "$atLeast" in expected:
            return _isNumber(actual) and actual >= expected["$atLeast"]
        if not isinstance(actual, dict) or not ("..." in expected or actual.keys() == expected.keys()):
            return False
        return all(matches(actual.get(key), value) for key, value in expected.items() if key != "...")
    if isinstance(expected, list):
        return isinstance(actual, list) and len(actual) == len(expected) and all(map(matches, actual, expected))
    # To Python, true is 1.
    return actual == expected and _isNumber(actual) == _isNumber(expected)


def _isNumber(value):
    return type(value) in (int, float)
