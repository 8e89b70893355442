//! A small server built on rmcp, against which `cargo xtask peers servers` runs the client.

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, object,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::json;

struct Adder;

impl ServerHandler for Adder {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let term = json!({"type": "integer"});
        let schema =
            json!({"type": "object", "properties": {"a": term, "b": term}, "required": ["a", "b"]});
        Ok(ListToolsResult::with_all_items(vec![Tool::new(
            "sum",
            "Adds two integers.",
            object(schema),
        )]))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let terms =
            call.arguments.iter().flat_map(|terms| terms.values().filter_map(|it| it.as_i64()));
        Ok(CallToolResult::structured(json!({"sum": terms.fold(0, i64::saturating_add)})).into())
    }
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    Adder.serve((tokio::io::stdin(), tokio::io::stdout())).await?.waiting().await?;
    Ok(())
}
