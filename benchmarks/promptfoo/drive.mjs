// Runs `promptfoo eval` in each folder, in one process, since starting it takes most of the time.
// Usage: node drive.mjs MAIN_JS SERVER_URL FOLDER...
import { register } from "node:module";
import { basename } from "node:path";
import { pathToFileURL } from "node:url";

const [main, server, ...folders] = process.argv.slice(2);
const url = pathToFileURL(main).href;
// The command's module exports nothing, so a line is added to it as it loads.
const hook = `export async function load(url, context, next) {
  const loaded = await next(url, context);
  if (url !== ${JSON.stringify(url)}) return loaded;
  return { ...loaded, source: loaded.source + "\\nexport { Command, evalCommand, runDbMigrations };" };
}`;
register(`data:text/javascript,${encodeURIComponent(hook)}`);
const { Command, evalCommand, runDbMigrations } = await import(url);

await runDbMigrations();
for (const folder of folders) {
  process.chdir(folder);
  process.env.SERVER = `${server}/theirs/${basename(folder)}`;
  process.env.OPENAI_BASE_URL = process.env.SERVER;
  const program = new Command("promptfoo");
  evalCommand(program, {}, undefined);
  const flags = ["-c", "promptfooconfig.yaml", "-o", "theirs.json", "--no-cache", "--no-table", "--no-progress-bar"];
  try {
    await program.parseAsync(["eval", ...flags], { from: "user" });
  } catch (error) {
    console.error(`${basename(folder)}: ${error.message}`);
  }
}
process.exit(0);
