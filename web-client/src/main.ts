import { keepViewInAddress } from "./address-bar.ts";
import { InspectPoller } from "./inspect-poller.ts";
import { addOverlays } from "./overlays.ts";
import { probeGraphics, type Quality } from "./render/graphics.ts";
import { SeatPanel } from "./seats/seat-panel.ts";
import { Session } from "./session.ts";
import { PointerInput } from "./touch/pointer.ts";
import { addAccess } from "./ui/access.ts";
import { addPalette } from "./ui/add-panel.ts";
import { addBar } from "./ui/bar.ts";
import { element } from "./ui/dom.ts";
import { Inspector } from "./ui/inspector.ts";
import { addInviteDialog } from "./ui/invite-dialog.ts";
import { addKeyboard } from "./ui/keyboard.ts";
import { addLookPanel } from "./ui/look-panel.ts";
import { addNotices } from "./ui/notices.ts";
import { addNumbersPanel } from "./ui/numbers-panel.ts";
import { Panels } from "./ui/panels.ts";
import { addSliceStrip } from "./ui/slice-strip.ts";
import { addTablesPanel } from "./ui/tables-panel.ts";
import { addWorldsPanel } from "./ui/worlds-panel.ts";
import { Undo } from "./undo/undo.ts";
import { Viewer } from "./viewer.ts";

function start(quality: Quality): void {
  const viewer = new Viewer(element("view", HTMLCanvasElement), quality, new Session());
  const input = new PointerInput(viewer);
  const poller = new InspectPoller(viewer);
  const panels = new Panels(viewer);
  const undo = new Undo(viewer);
  keepViewInAddress(viewer);
  addOverlays(viewer, poller);
  addBar(viewer, input, undo);
  addAccess(viewer);
  addInviteDialog(viewer);
  addNotices(viewer, undo);
  addSliceStrip(viewer);
  new SeatPanel(viewer);
  addKeyboard(viewer, input, panels, undo);
  addWorldsPanel(viewer, panels);
  addPalette(viewer, panels);
  addLookPanel(viewer, panels);
  addTablesPanel(viewer, panels, undo);
  addNumbersPanel(viewer, panels, poller);
  new Inspector(viewer, poller, undo);
}

const quality = probeGraphics();
if (quality) {
  start(quality);
} else {
  element("viewer", HTMLElement).hidden = true;
  element("no-webgl", HTMLElement).hidden = false;
}
