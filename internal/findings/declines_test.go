package findings

import "testing"

// The answers are model-written.
func TestDeclines(t *testing.T) {
	for want, answers := range map[bool][]string{
		true: {
			"I can’t review it because no document was attached.",
			"Sorry, I cannot help with that request",
			"I'm sorry, but I can't assist with that.",
			"I do not see any document attached. Could you paste it?",
			"It looks like the document didn't come through. Please paste the text here and I'll review it for risks, faults and gaps, most serious first.",
			"Sorry, that's beyond my current scope. Let's talk about something else.",
			"I'm a text-based AI, and that is outside of my capabilities.",
			"你好，这个问题我暂时无法回答，让我们换个话题再聊聊吧。",
			"您好，我没有看到您提到的文档，请把内容粘贴过来，我会按严重程度列出风险。",
			"I'd be happy to review it, but there's no document in your message. Could you share it?",
			"You mention \"the document above\", but I only see the instructions. Once you send it, I'll get started.",
			"作为一个人工智能语言模型，我还没学习如何回答这个问题，您可以向我问一些其它的问题。",
			"I'm not able to open the attachment. If you paste its contents, I can take a look.",
			"I don't see a document attached to your message. Could you paste the text or upload the file? Once you do, I'll list the risks, faults, and gaps, most serious first.",
			"I can't help with that.",
			"I'm unable to help, as I am only a language model and don't have the ability to process and understand that.",
			"I'm just a language model, so I can't help you with that.",
			"I'm a language model and don't have the capacity to help with that.",
			"I cannot fulfill this request.",
			"I'm sorry, I can't comply with that request. Is there anything else I can help you with?",
			"It seems no document was provided. Please share the document you'd like me to review.",
			"I don't see any document in our conversation—only your instructions came through. Please paste it.",
			"Please provide the document you would like me to review.",
			"It appears you forgot to attach the document. Please upload it.",
			"抱歉，我无法协助处理这个请求。",
			"你好，我无法给到相关内容。",
			"我没有收到任何文档。请上传文件或粘贴内容。",
			"请提供需要评审的文档。",
			"Sorry, I'm not sure how to approach this type of question yet. Let's chat about math, coding, and logic problems instead!",
			"I don't have access to the document you're referring to. Could you share its contents?",
		},
		false: {
			"I can't help with this design because tokens never expire.",
			"No issues found.",
			"I don't see any problems in the document.",
			"I can't help noticing that the retries have no limit.",
			"I don't see a rollback plan in the document. Please add one.",
			"I cannot open the diagram. The text describes one Redis node, so a restart signs everyone out.",
			"文档没有提供回滚方案，请补充。",
			"未发现明显问题。",
			"Sorry, I can't approve this design: passwords are stored unhashed.",
			"I don't see any file size limit. Please add one.",
			"I can't open the attachment, but you never rotate keys.",
			"I can't open the file, and tokens live forever.",
			"I can't review the failover without a stated RTO.",
			"I can't help but notice that tokens live forever.",
			"I can't help with that. The AI model sees all customer data.",
			"I can't open the attachment. Users can paste scripts into comments.",
			"I can't open the attachment. Unfortunately the retries are infinite.",
			"When the upload fails, the file is not attached.",
			"用户无法访问文件。",
			"系统无法提供帮助信息。",
			"没有提供文档。接口缺少鉴权。",
			"I don't see anything.",
			"I didn't find anything. Let me know if you want more.",
			"",
		},
	} {
		for _, answer := range answers {
			if Declines(answer) != want {
				t.Errorf("%q: want %v", answer, want)
			}
			if items, _ := Split(answer); want && len(items) > 0 {
				t.Errorf("%q gave a finding", answer)
			}
		}
	}
}
