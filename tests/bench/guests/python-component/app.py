"""A compiled Python component that both hosts serve. Each build gets its own number."""


class WitWorld:
    def zzz_echo(self, text: str) -> str:
        return f"build 0: {text}"
