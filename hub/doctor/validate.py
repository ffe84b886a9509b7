from hub.doctor.report import validate

__all__ = ["validate"]
