//! copilot's events that open no turn: its dialogs with a person, and those that show nothing.

use crate::dialect::prelude::*;

pub(super) fn decode(line: &Line<'_>, data: Value<'_>, out: &mut Decoded) -> Verdict {
    out.is_background = true;
    events! { line.name;
        "permission.requested" "user_input.requested" "elicitation.requested"
        "exit_plan_mode.requested" "auto_mode_switch.requested"
        "session_limits_exhausted.requested" => ask(data, out),
        "permission.completed" "user_input.completed" "elicitation.completed"
        "exit_plan_mode.completed" "auto_mode_switch.completed"
        "session_limits_exhausted.completed" => out.answers(data.get("requestId")),
        "assistant.tool_call_delta" "assistant.streaming_delta" "assistant.server_tool_progress"
        "tool.shell_output" "tool.execution_partial_result" "tool.execution_progress"
        "subagent.completed" "assistant.fusion_phase_activity" "assistant.fusion_phase_completed"
        => Progress,
        "assistant.message_start" "assistant.turn_end" "assistant.idle" "assistant.intent"
        "model.call_start" "model.call_finished" "model.call_final_result"
        "session.background_tasks_changed" "session.skills_loaded" "session.idle" "session.resume"
        "session.shutdown" "session.title_changed" "session.model_change" "session.mode_changed"
        "session.plan_changed" "session.todos_changed" "session.context_changed"
        "session.context_cleared" "session.usage_info" "session.usage_checkpoint"
        "session.truncation" "session.compaction_start" "session.task_complete"
        "session.completion_receipt" "session.permissions_changed" "session.indexed_search"
        "session.workspace_file_changed" "session.custom_agents_updated" "session.binary_asset"
        "session.extensions_loaded" "session.auto_mode_resolved" "session.mcp_server_removed"
        "session.managed_settings_resolved" "session.session_limits_changed"
        "session.autopilot_objective_changed" "session.canvas.registry_changed"
        "pending_messages.modified" "tool.user_requested" "tool_search.activated" "skill.invoked"
        "subagent.started" "subagent.configured" "subagent.selected" "subagent.deselected"
        "hook.start" "hook.end" "system.message" "system.notification" "mcp.oauth_completed"
        "mcp.tools.list_changed" "mcp.resources.list_changed" "mcp.prompts.list_changed"
        "commands.changed" "capabilities.changed" "session.remote_steerable_changed"
        "session.schedule_created" "session.schedule_cancelled" "session.schedule_rearmed"
        "session.model_deselected" "session.auto_tier_recommendation"
        "session.mode_notice_delivered" "session.handoff" "session.snapshot_rewind"
        "session.fusion_route_started" "session.fusion_resolved" "session.fusion_completed"
        "session.permission_recovery" "session.custom_notification"
        "session.mcp_server_needs_reconnect" "session.extensions.attachments_pushed"
        "session.canvas.opened" "session.canvas.closed" "session.canvas.unavailable"
        "session.canvas.recorded" "session.canvas.removed" "assistant.fusion_phase_started"
        "permission.carriedForward" "permission.messageAuthorization" "permission.assentDetected"
        "permission.messageAuthorizationRead" "permission.messageAuthorizationDegraded"
        "permission.contextualAuthorization" "sampling.requested" "sampling.completed"
        "mcp.headers_refresh_required" "mcp.headers_refresh_completed" "mcp_app.tool_call_complete"
        "ui.ephemeral_query" "external_tool.requested" "external_tool.completed" "command.queued"
        "command.execute" "command.completed" "workflow.run_started" "workflow.run_updated"
        "workflow.run_settled" => Bookkeeping,
        _ => Err(line.unknown_type()),
    }
}

fn ask(data: Value<'_>, out: &mut Decoded) -> Signal {
    if data.get("resolvedByHook").is_true() {
        return Bookkeeping;
    }
    let [id, permission, question, message, summary] =
        data.pick(["requestId", "permissionRequest", "question", "message", "summary"]);
    let [command, intention, call] =
        permission.pick(["fullCommandText", "intention", "toolCallId"]);
    let what = if permission.exists() { "asks permission" } else { "asks for input" };
    let about = Because(command.or(intention).or(question).or(message).or(summary));
    out.ask(id, call.or(data.get("toolCallId")), &[Fixed(what), about])
}
