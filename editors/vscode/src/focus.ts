import * as vscode from "vscode";

import { FOCUS_COMMAND, type KeptFocus, StatusRequest, WaitUntilIdleRequest } from "./protocol";
import type { Server } from "./server";

/** Lets the user choose the one scenario to judge in the active file's module. */
export async function pickScenario(server: Server): Promise<void> {
  const client = await server.running();
  if (!client) {
    return;
  }
  const document = vscode.window.activeTextEditor?.document;
  const uri = document ? client.code2ProtocolConverter.asUri(document.uri) : "untitled:";
  let status = await client.sendRequest(StatusRequest, { uri });
  // Right after a start, the module may be yet to be judged.
  if (status.module === null) {
    await client.sendRequest(WaitUntilIdleRequest);
    status = await client.sendRequest(StatusRequest, { uri });
  }

  const choice = (label: string, isCurrent: boolean, ...args: (string | null)[]) => ({
    label,
    description: isCurrent ? "current" : undefined,
    args,
  });
  const items = status.scenarios.map((name) => choice(withoutIcons(name), status.focus.includes(name), name, uri));
  if (status.module !== null) {
    items.unshift(choice("All scenarios", status.focus.length === 0, null, uri));
  }
  if (status.focusedElsewhere > 0) {
    items.push(choice("All scenarios, in every module", false));
  }
  const placeHolder = status.module === null ? "Open a file of a module to list its scenarios" : "Scenario to judge in this module";
  const picked = await vscode.window.showQuickPick(items, { placeHolder });
  if (picked) {
    const kept = await vscode.commands.executeCommand<KeptFocus | undefined>(FOCUS_COMMAND, ...picked.args);
    if (kept) {
      await server.keepFocus(kept);
    }
  }
}

/** VS Code draws an icon for `$(name)` in a label. */
export function withoutIcons(text: string): string {
  return text.replaceAll("$(", "\\$(");
}
