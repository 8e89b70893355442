//! What stands around the entries.

defects! { List:
    "tools-absent" Unusable ["list-not-found"] "The entries stand under another key."
        => Frame(OneOf(&[r#"{"Tools":[@]}"#, r#"{"functions":[@]}"#, r#"{"data":{"tools":[@]}}"#, "{}"]));
    "tools-not-array" Unusable ["list-not-found"] "`tools` is a map, a string or null."
        => Frame(OneOf(&[
            r#"{"tools":{"search":{"name":"search","inputSchema":{"type":"object"}}}}"#,
            r#"{"tools":null}"#, r#"{"tools":"[]"}"#, r#"{"tools":0}"#,
        ]));
    "not-a-list" Unusable ["list-not-found"] "Something else altogether: nothing, a scalar or a web page."
        => Frame(OneOf(&["null", "", r#""tools""#, "<html><body>502 Bad Gateway</body></html>", r#"{"jsonrpc":"2.0","id":1,"result":null}"#]));
    "error-response" Unusable ["list-error-response"] "A JSON-RPC error."
        => Frame(OneOf(&[
            r#"{"jsonrpc":"2.0","id":1,"error":{"code":-32601,"message":"Method not found"}}"#,
            r#"{"error":{"code":-32603,"message":"\u001b[2J語語語","data":[1]},"id":null,"jsonrpc":"2.0"}"#,
        ]));
    "tools-twice" Unusable ["list-ambiguous"] "`tools` occurs twice."
        => Frame(OneOf(&[r#"{"tools":[@],"tools":[]}"#, r#"{"tools":[],"t\u006fols":[@]}"#]));
    "cut-off" Degraded ["list-truncated"] "The text ends inside an entry, an escape or a character."
        => Frame(OneOf(&[
            r#"{"tools":[@,{"name":"cut","inputSchema":{"type":"obj"#, r#"{"tools":[@,{"name":"cut","title":"\u00"#,
            r#"{"tools":[@,{"name":"cut","title":"<0xE8><0xAA>"#, r#"{"tools":[@,{"name":"cut\"#, r#"{"tools":[@,{"#,
            r#"{"tools":[@,"#, r#"[@,{"name":"cut","inputSchema":{}"#,
        ]));
    "cut-off-after-entries" Degraded ["list-truncated"] "The text ends after the last entry."
        => Frame(OneOf(&[r#"{"tools":[@]"#, r#"{"tools":[@],"nextCursor":"pa"#, r#"{"jsonrpc":"2.0","id":1,"result":{"tools":[@]}"#]));
    "stray-comma" Degraded ["list-malformed"] "A comma with no entry beside it."
        => Frame(OneOf(&[r#"{"tools":[@,]}"#, r#"{"tools":[,@]}"#, r#"{"tools":[@],}"#]));
    "trailing-text" Degraded ["list-malformed"] "More text follows the list."
        => Frame(OneOf(&[r#"{"tools":[@]} done"#, r#"{"tools":[@]}}"#, r#"{"tools":[@]}<0x00>"#]));
    "list-member-malformed" Degraded ["list-malformed"] "A member beside `tools` that is not valid JSON."
        => Frame(OneOf(&[r#"{"tools":[@],"ttlMs":NaN}"#, r#"{"server":"caf<0xE9>","tools":[@]}"#, r#"{"\q":1,"tools":[@]}"#]));
    "list-empty" Usable [] "No tools at all." => Frame(OneOf(&[r#"{"tools":[]}"#, "[]"]));
    "bare-array" Usable [] "The entries stand in an array with nothing around it." => Frame(OneOf(&["[@]", " [ @ ] "]));
    "whole-response" Usable [] "The list stands in its JSON-RPC response."
        => Frame(OneOf(&[r#"{"jsonrpc":"2.0","id":1,"result":{"tools":[@]}}"#, r#"{"result":{"tools":[@]},"id":"a","jsonrpc":"2.0"}"#]));
    "cursor-null" Usable [] "`nextCursor` is null on the last page."
        => Frame(OneOf(&[r#"{"tools":[@],"nextCursor":null}"#, r#"{"nextCursor":null,"tools":[@]}"#]));
    "cache-hints-odd" Usable [] "`cacheScope` or `ttlMs` has a value that MCP does not define."
        => Frame(OneOf(&[
            r#"{"tools":[@],"cacheScope":""}"#, r#"{"tools":[@],"cacheScope":null,"ttlMs":null}"#,
            r#"{"ttlMs":-1,"tools":[@]}"#, r#"{"ttlMs":1.5,"tools":[@]}"#, r#"{"ttlMs":"60000","tools":[@]}"#,
        ]));
    "list-meta-odd" Usable [] "The list's `_meta` is no object, or holds a `tools` of its own."
        => Frame(OneOf(&[
            r#"{"_meta":null,"tools":[@]}"#, r#"{"tools":[@],"_meta":[]}"#,
            r#"{"_meta":{"tools":[{"name":"decoy"}],"note":"\"tools\":[]}"},"tools":[@]}"#,
            r#"{"tools":[@],"_meta":{"progressToken":{}}}"#,
        ]));
    "list-members-foreign" Usable [] "The list has members that belong to other results."
        => Frame(OneOf(&[
            r#"{"tools":[@],"content":[],"isError":false}"#, r#"{"resources":[],"prompts":[],"tools":[@]}"#,
            r#"{"tools":[@],"total":1,"completion":{"values":[]}}"#,
        ]));
}
