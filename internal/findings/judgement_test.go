package findings

import "testing"

// The answers here are model-written.

func TestJudgements(t *testing.T) {
	for want, statements := range map[Stance][]string{
		Agree: {
			"This is a real problem.",
			"Valid concern.",
			"A legitimate gap; nothing in section 4 limits retries.",
			"这个问题确实存在，文档没有提到幂等键。",
			"The finding holds. No lock is described.",
			"I checked section 2 and the finding is correct.",
			"该问题属实。",
			"This is a real problem, but the severity is overstated.",
			"This is a real problem: if the node dies, sessions are lost.",
			"This is not a false alarm.",
			"I don't think this is unfounded.",
			"Valid concern. Agree.",
			"Agree. This is already covered in section 3.",
			"Real problem. Evidence: \"no key is sent\"",
			"Correct. No key is sent.",
			"这是一个真实的问题。",
			"确实存在这个问题。",
			"这不是误报。",
			"没有错误处理，这是一个问题。",
			"这个担忧非常合理。",
		},
		Disagree: {
			"I don't think this is a real problem.",
			"Refuted.",
			"The document already addresses this in section 3.",
			"我不认为这是问题。",
			"This doesn't hold up: the TTL is 60 seconds.",
			"Non-issue. The queue is bounded.",
			"The concern is unfounded, since writes go through one leader.",
			"Already handled by the nightly backup.",
			"The risk is real in general, but the document already covers it.",
			"文档第三节已经覆盖了这一点。",
			"Looks like a false alarm to me.",
			"Valid concern, but already handled in section 3.",
			"I don't see this as a problem.",
			"This isn't a legitimate concern.",
			"I don't think it's valid.",
			"I see no problem here.",
			"No real problem here.",
			"There is no issue here.",
			"Valid concern. Disagree.",
			"**Refuted** — section 3 has a lock.",
			"Cache is stale\n**Verdict:** refuted",
			"Incorrect. A key is sent.",
			"It is true that retries happen, but this is a non-issue.",
			"这不是问题。",
			"这不是一个真实的问题。",
			"该问题不存在。",
			"不存在这个问题。",
			"问题确实存在，但文档已经解决了。",
			"误报。",
			"我认为这不是问题。",
		},
		Unsure: {
			"Not sure this is a real problem.",
		},
		"": {
			"The retry count is correct, but the timeout is not stated.",
			"Whether this is a real problem depends on the load.",
			"Valid, but already handled in section 3.",
			"Valid concern. However, section 3 adds a lock.",
			"This is a real problem, but section 3 has a lock, so the severity is moot and nothing needs fixing.",
			"Refuted, though a valid concern.",
			"The document says retries are safe. That is incorrect.",
			"The document uses a lock. This is correct.",
			"Is this a real problem? Hard to say.",
			"If the queue is unbounded, this is a real problem.",
			"This is a real problem, if the queue is unbounded.",
			"Reviewer A says: this is a real problem.",
			"The document covers this only for reads.",
			"The document covers this, but only for reads.",
			"The document doesn't cover this.",
			"Already covered by F1.",
			"I agree the wording is loose, but the document already covers it.",
			"This is a real problem: the replicas disagree.",
			"Incorrect totals are shown to users.",
			"Correct handling of retries is missing.",
			"Correct that retries happen, but they carry a key.",
			"It is correct that retries happen. They carry a key, so no double charge occurs.",
			"Confirmed that section 3 has a lock.",
			"The design is correct.",
			"文档没有覆盖这一点。",
			"这是不是问题还要看负载。",
			"这是不是问题",
			"非常合理的设计。",
			"I never thought about it.",
			"This would be a real problem without the lock.",
		},
	} {
		for _, statement := range statements {
			if got, _ := Positions("F2: "+statement, []string{"F2"}); append(got, Position{})[0].Stance != want {
				t.Errorf("%s: got %+v, want %q", statement, got, want)
			}
		}
	}
}

func TestARebuttalMayAnswerTheObjection(t *testing.T) {
	for want, statements := range map[Stance][]string{
		Agree: {
			"This is still a real problem.",
			"I disagree. This is a real problem.",
		},
		Disagree: {
			"I agree, the doc covers it",
			"同意，文档已经覆盖了这一点。",
		},
		"": {
			"I agree, section 3 has a lock.",
			"I disagree, the doc does not cover it.",
			"Valid point.",
			"Valid concern.",
			"That is correct.",
			"Refuted.",
			"That is a real problem with my finding.",
			"That is a genuine flaw and I overlooked the lock.",
		},
	} {
		for _, statement := range statements {
			if got, _ := Rebuttals("F2: "+statement, []string{"F2"}); append(got, Position{})[0].Stance != want {
				t.Errorf("%s: got %+v, want %q", statement, got, want)
			}
		}
	}
}
