// VS Code lists the completions and definitions of every extension side by side. Beside another
// Terraform server, tfcond adds only what that one lacks. Of signatures, VS Code shows one anyway.

import * as vscode from "vscode";
import type { Middleware } from "vscode-languageclient/node";

/** VS Code can only ask all providers at once, so tfcond keeps quiet on the questions in here. */
const asking = new Set<string>();

export const besideOthers: Middleware = {
  async provideCompletionItem(document, position, context, token, next) {
    const question = new Question("vscode.executeCompletionItemProvider", document, position);
    if (question.isOurs()) {
      return undefined;
    }
    const answer = await next(document, position, context, token);
    const ours = Array.isArray(answer) ? answer : (answer?.items ?? []);
    if (ours.length === 0) {
      return undefined;
    }
    const theirs = await question.askOthers<vscode.CompletionList>();
    const offered = new Set(theirs?.items.filter(isFromServer).map(lastName));
    return ours.filter((item) => !offered.has(lastName(item)));
  },

  async provideDefinition(document, position, token, next) {
    const question = new Question("vscode.executeDefinitionProvider", document, position);
    const ours = question.isOurs() ? undefined : await next(document, position, token);
    if (!ours) {
      return undefined;
    }
    const theirs = await question.askOthers<unknown[]>();
    return theirs?.length ? undefined : ours;
  },
};

class Question {
  private readonly key: string;

  constructor(
    private readonly command: string,
    private readonly document: vscode.TextDocument,
    private readonly position: vscode.Position,
  ) {
    this.key = JSON.stringify([command, document.uri.toString(), document.version, position.line, position.character]);
  }

  isOurs(): boolean {
    return asking.has(this.key);
  }

  async askOthers<T>(): Promise<T | undefined> {
    asking.add(this.key);
    try {
      return await vscode.commands.executeCommand<T | undefined>(this.command, this.document.uri, this.position);
    } finally {
      asking.delete(this.key);
    }
  }
}

/** Where no server answers, VS Code offers the words of the file. */
function isFromServer({ kind }: vscode.CompletionItem): boolean {
  return kind !== vscode.CompletionItemKind.Text && kind !== vscode.CompletionItemKind.Snippet;
}

/** After `var.`, terraform-ls offers `var.size` where tfcond offers `size`. */
function lastName({ label }: vscode.CompletionItem): string {
  return (typeof label === "string" ? label : label.label).replace(/^(?:[a-z_][\w-]*(?:\[[^\]]*\])*\.)+/i, "");
}
