import { create, fromBinary, mergeFromBinary } from "@bufbuild/protobuf";
import { BinaryReader, WireType } from "@bufbuild/protobuf/wire";
import {
  type ServerMessage,
  ServerMessageSchema,
  type Snapshot,
  SnapshotSchema,
} from "#proto/index.js";

const { ids, positions, rotors } = SnapshotSchema.field;
const IS_LITTLE_ENDIAN = new Uint8Array(Uint16Array.of(1).buffer)[0] === 1;

/** Copies, because a column need not start at a multiple of four. */
function readFloats(bytes: Uint8Array): Float32Array {
  const floats = new Float32Array(bytes.length / 4);
  new Uint8Array(floats.buffer).set(bytes);
  return floats;
}

function readVarints(bytes: Uint8Array): Uint32Array {
  const values = new Uint32Array(bytes.length);
  let count = 0;
  for (const reader = new BinaryReader(bytes); reader.pos < reader.len; ) {
    values[count++] = reader.uint32();
  }
  return values.subarray(0, count);
}

function readSnapshot(bytes: Uint8Array): Snapshot {
  const snapshot = create(SnapshotSchema);
  const columns: Record<string, ArrayLike<number>> = {};
  for (const reader = new BinaryReader(bytes); reader.pos < reader.len; ) {
    const start = reader.pos;
    const [number, type] = reader.tag();
    const column = [ids, positions, rotors].find((field) => field.number === number);
    if (!column) {
      reader.skip(type, number);
      mergeFromBinary(SnapshotSchema, snapshot, bytes.subarray(start, reader.pos));
    } else if (type === WireType.LengthDelimited && !columns[column.localName]) {
      columns[column.localName] = (column === ids ? readVarints : readFloats)(reader.bytes());
    } else {
      // Protobuf lets a column come unpacked, or in pieces.
      return fromBinary(SnapshotSchema, bytes);
    }
  }
  return Object.assign(snapshot, columns);
}

/**
 * Like protobuf-es's `fromBinary`, but a snapshot's ids, positions and rotors are typed arrays,
 * which take a small part of the time to make.
 */
export function decodeServerMessage(bytes: Uint8Array): ServerMessage {
  const reader = new BinaryReader(bytes);
  const [number] = bytes.length > 0 ? reader.tag() : [];
  if (number === ServerMessageSchema.field.snapshot.number && IS_LITTLE_ENDIAN) {
    const content = reader.bytes();
    if (reader.pos === reader.len) {
      const message = { case: "snapshot", value: readSnapshot(content) } as const;
      return Object.assign(create(ServerMessageSchema), { message });
    }
  }
  return fromBinary(ServerMessageSchema, bytes);
}
