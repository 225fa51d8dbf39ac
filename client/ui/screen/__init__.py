"""The full-screen front: one prompt_toolkit Application, and its pages."""
