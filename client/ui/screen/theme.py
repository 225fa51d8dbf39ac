"""Colours that can be read on any terminal."""

# Mid-tones show on dark and light backgrounds alike; black and white bring their own background.
STYLES = {
    "red": "#e5484d",
    "blue": "#3b8eea",
    "green": "#23a55a",
    "black": "#eeeeee bg:#3a3a3a",
    "white": "#121212 bg:#dadada",
    "purple": "#b267e6",
    "gold": "#c99700",
    "bar": "reverse",
    "key": "reverse bold",
    "chosen": "reverse bold",
    "faint": "#808080",
    "strong": "bold",
    "typed": "bold",
    "call": "bold #00a3a3",
    "lesson": "#00a3a3",
    "chat": "italic",
    "good": "#23a55a bold",
    "warning": "#d9730d bold",
}
