import type { Notice, PutBack } from "../../core/events/notice.ts";
import type { Failure } from "../../core/events/reply.ts";
import { formatNames } from "../../util/format.ts";
import { compose, type Phrase, plural, t } from "../../util/phrase.ts";
import { GET_TOOLS, RAISE_WINDOW, summarizeFailure } from "./failures.ts";
import { explainJobEnd } from "./jobs.ts";
import { explainDifferences } from "./rehearsal.ts";
import { explainMissingBackups } from "./undo.ts";
import { explainOtherWriter } from "./writers.ts";

const MAX_FILES_NAMED = 10;

const lines = (...phrases: Phrase[]): Phrase =>
  compose((language) => phrases.map((phrase) => phrase[language]).join("\n"));

function explainPutBack({ files, total, failed, keptIn }: PutBack): Phrase {
  const names = formatNames(files, total);
  const left = failed.join(", ");
  const sentences = [
    total > 0 &&
      t(
        `The limits on this task forbid changes to ${names}, so Reins reverted those changes.`,
        `任务的限制不允许改动 ${names}，Reins 已将其还原。`,
      ),
    left &&
      t(
        `The limits forbid changes to ${left}, but Reins could NOT revert those changes.`,
        `限制不允许改动 ${left}，但 Reins 未能还原。`,
      ),
    keptIn && t(`The changed version is kept in ${keptIn}.`, `改动后的版本保存在 ${keptIn}。`),
  ].flatMap((sentence) => sentence || []);
  return t(sentences.map(({ en }) => en).join(" "), sentences.map(({ zh }) => zh).join(""));
}

function explainKill(later: string[]): Phrase {
  const killed = t("Reins was killed before this turn had finished.", "这一回合尚未结束时，Reins 就被终止了。");
  if (later.length === 0) return killed;
  const names = formatNames(later.slice(0, MAX_FILES_NAMED), later.length);
  return lines(
    killed,
    t(
      `These files changed afterwards and may be your work, so they do not count as its changes: ${names}`,
      `这些文件在那之后才改动，可能是你的工作，因此不算作本回合的改动：${names}`,
    ),
  );
}

export function explainNotice(notice: Notice): Phrase {
  switch (notice.about) {
    case "truncated":
      return explainTruncation(notice.window, notice.compacting);
    case "killed":
      return explainKill(notice.later);
    case "putBack":
      return explainPutBack(notice);
    case "toolsIgnored":
      return lines(
        t(
          "The server does not show Reins's tools to this model. The model can neither read nor change your files, whatever it says.",
          "服务端没有把 Reins 的工具交给这个模型。无论它怎么说，它都不能读取或修改你的文件。",
        ),
        GET_TOOLS,
      );
    case "imagesRefused":
      return lines(
        t(
          `The endpoint refused ${plural(notice.count, "image")}. The conversation continues, but the model has not seen ${notice.count === 1 ? "it" : "them"}.`,
          `接口拒绝了 ${notice.count} 张图片。对话会继续，但模型没有看到被拒绝的图片。`,
        ),
        summarizeFailure(notice.failure),
      );
    case "oldImagesDropped":
      return t(
        `The endpoint limits the images in a request, so Reins no longer sends the oldest ${plural(notice.count, "image")}.`,
        `接口限制了单次请求中的图片，因此最早的 ${notice.count} 张图片不再发送。`,
      );
    case "modelSwitched":
      return notice.failure
        ? lines(
            t(
              `${notice.from} is unavailable, so Reins continues with the fallback model ${notice.to}.`,
              `${notice.from} 不可用，已改用备用模型 ${notice.to} 继续。`,
            ),
            summarizeFailure(notice.failure),
          )
        : t(`Reins switches back from ${notice.from} to ${notice.to}.`, `已从 ${notice.from} 换回 ${notice.to}。`);
    case "otherWriter":
      return explainOtherWriter(notice);
    case "jobEnded":
      return explainJobEnd(notice);
    case "notCovered":
      return explainMissingBackups(notice);
    case "unlikeRehearsal":
      return explainDifferences(notice);
    case "notCompacted":
      return notice.failure
        ? lines(
            t("The model returned no summary, so the conversation is unchanged.", "没有得到摘要，对话保持不变。"),
            summarizeFailure(notice.failure),
          )
        : t("The summary was interrupted, so the conversation is unchanged.", "摘要被中断，对话保持不变。");
    default:
      // A later release stored a kind of notice that this one does not know.
      return compose(() => (notice as Notice).about);
  }
}

function explainTruncation(window: number, compacting: boolean): Phrase {
  const next = compacting
    ? t(
        "Reins now compacts the conversation to fit the server's context window. If the window is really larger, set context.max_tokens.",
        "Reins 会通过压缩保持在窗口之内。如果窗口其实更大，请设置 context.max_tokens。",
      )
    : t(
        "The model may have lost your request. Lower or remove context.max_tokens, and Reins will compact in time.",
        "模型可能已经丢失了你的请求。请调低或删除 context.max_tokens，Reins 就会及时压缩。",
      );
  const found = t(
    `The server silently dropped part of the conversation: its context window is about ${window} tokens.`,
    `服务端悄悄丢弃了对话的一部分：它的上下文窗口约为 ${window} token。`,
  );
  return lines(found, RAISE_WINDOW, next);
}

export const droppedUnsummarized = (failure: Failure): Phrase =>
  lines(
    t(
      "The context window was full and the model returned no summary, so older messages were dropped.",
      "窗口已满且没有得到摘要，较早的消息已被直接移出上下文。",
    ),
    summarizeFailure(failure),
  );

export const summaryCut = t(
  "The summary was cut off at the output limit, so the latest part may be missing. /undo reverses the compaction together with its turn.",
  "摘要达到输出上限被截断，可能缺少靠后的内容。/undo 会连同所在回合一起撤销这次压缩。",
);
