from importlib.resources import files


def shout(text):
    return text.upper() + (files(__name__) / "mark.txt").read_text()
