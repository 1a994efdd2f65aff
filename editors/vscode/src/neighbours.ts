// VS Code lists the completions and definitions of every extension side by side. Beside another
// Terraform server, tfcond adds only what that one lacks. Of signatures, VS Code shows one anyway.

import * as vscode from "vscode";
import type { Middleware } from "vscode-languageclient/node";

export const besideOthers: Middleware = {
  async provideCompletionItem(document, position, context, token, next) {
    const question = { command: "vscode.executeCompletionItemProvider", document, position, token };
    const { ours, all } = await ask<vscode.CompletionItem, vscode.CompletionList>(question, async () => {
      const answer = await next(document, position, context, token);
      return Array.isArray(answer) ? answer : (answer?.items ?? []);
    });
    const [byUs, byAll] = [countNames(ours), countNames(all?.items ?? [])];
    return ours.filter((item) => (byAll.get(lastName(item)) ?? 0) <= (byUs.get(lastName(item)) ?? 0));
  },

  async provideDefinition(document, position, token, next) {
    const question = { command: "vscode.executeDefinitionProvider", document, position, token };
    const { ours, all = [] } = await ask<Definition, Definition[]>(question, async () => [(await next(document, position, token)) ?? []].flat());
    return all.length > ours.length ? undefined : (ours as vscode.Location[] | vscode.LocationLink[]);
  },
};

type Definition = vscode.Location | vscode.LocationLink;

interface Question {
  /** The command of VS Code's that puts it to every provider. */
  command: string;
  document: vscode.TextDocument;
  position: vscode.Position;
  token: vscode.CancellationToken;
}

/** The token of the latest request for each question that is being asked. */
const asking = new Map<string, vscode.CancellationToken>();

/**
 * tfcond's answer, and that of all providers, tfcond among them: VS Code cannot ask the others alone.
 *
 * So the question comes back, looking just like a user's. It gets tfcond's whole answer, since a mix-up
 * then shows a name twice and hides none. A user who asks again has cancelled the first request.
 */
async function ask<Item, All>(question: Question, askTfcond: () => Promise<Item[]>): Promise<{ ours: Item[]; all?: All | undefined }> {
  const { command, document, position, token } = question;
  const key = JSON.stringify([command, document.uri.toString(), document.version, position.line, position.character]);
  if (asking.get(key)?.isCancellationRequested === false) {
    return { ours: await askTfcond() };
  }
  asking.set(key, token);
  try {
    const ours = await askTfcond();
    if (ours.length === 0 || token.isCancellationRequested) {
      return { ours };
    }
    return { ours, all: await vscode.commands.executeCommand<All | undefined>(command, document.uri, position) };
  } finally {
    if (asking.get(key) === token) {
      asking.delete(key);
    }
  }
}

function countNames(items: vscode.CompletionItem[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const name of items.filter(isFromServer).map(lastName)) {
    counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  return counts;
}

/** Where no server answers, VS Code offers the words of the file. */
function isFromServer({ kind }: vscode.CompletionItem): boolean {
  return kind !== vscode.CompletionItemKind.Text && kind !== vscode.CompletionItemKind.Snippet;
}

/** After `var.`, terraform-ls offers `var.size` where tfcond offers `size`. */
function lastName({ label }: vscode.CompletionItem): string {
  return (typeof label === "string" ? label : label.label).replace(/^(?:[a-z_][\w-]*(?:\[[^\]]*\])*\.)+/i, "");
}
