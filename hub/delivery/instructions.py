from hub.clients.instructions import loaded_text  # noqa: F401
