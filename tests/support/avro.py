"""Files in the shape of EmbracePlus raw data. The values are made up."""

import io

import fastavro


def embrace_record(start, values, device="A"):
    clock = {"timestampStart": start, "samplingFrequency": 4.0}
    scale = {"physicalMin": -16, "physicalMax": 16, "digitalMin": -32768, "digitalMax": 32768}
    raw = {
        "eda": clock | {"values": values},
        "accelerometer": clock | {"imuParams": scale, "x": [2048], "y": [0], "z": [0]},
        "systolicPeaks": {"peaksTimeNanos": [(start + 800_000 * beat) * 1000 for beat in range(3)]},
    }
    return {"deviceSn": device, "rawData": raw}


def as_avro(record, codec="deflate"):
    fastavro.writer(file := io.BytesIO(), _schema_of(record), [record], codec=codec, sync_marker=b"s" * 16)
    return file.getvalue()


def _schema_of(value, name="root"):
    if isinstance(value, dict):
        fields = [{"name": key, "type": _schema_of(part, f"{name}_{key}")} for key, part in value.items()]
        return {"type": "record", "name": name, "fields": fields}
    if isinstance(value, list):
        return {"type": "array", "items": ["null", "long", "double"]}
    return {int: "long", float: "double", str: "string", type(None): "null"}[type(value)]
