// The daemon words a refusal for a programmer, with the command and the field. This is for the page's user.
import { proto } from "rotorwire";

/** The first that matches gives the words. */
const REWORDINGS: [RegExp, string][] = [
  [/needs the role admin/, "only an admin may do that"],
  [/needs the role player/, "you are only watching"],
  [/is confined to its own world/, "your invitation is for this world only"],
  [/the body \d+ belongs to/, "it is somebody else's"],
  [/^\w+\.(body|id|name): no (body|soft body|world) /, "it is no longer there"],
  [/^\w+(\.name)? (has \d+ bytes|must be at most \d+ bytes)/, "that is too long"],
  [
    /expected a JSON object.*\(line 1, column 1\)$/,
    "it is not a scene file, which is text in JSON",
  ],
];
/** A batch's entry, the command, and the key that holds a whole scene. The rest names a value. */
const COMMAND = /^(batch\.commands\[\d+\]\.)?([a-z]\w*)(\.scene(Text)?\b)?(\.|: | )/;

export function explain({ message }: Error): string {
  const reworded = REWORDINGS.find(([pattern]) => pattern.test(message));
  if (reworded) return reworded[1];
  const [prefix, , command, , , end] = COMMAND.exec(message) ?? [];
  if (!prefix || !(command in proto.ClientMessageSchema.field)) return message;
  return (end === " " ? "it " : "") + message.slice(prefix.length);
}
