package findings

import (
	"iter"
	"strings"
	"sync"
)

// sense is what a word or phrase can mean in a heading. One may have several.
type sense uint32

const (
	unknown sense = 1 << iota
	filler
	// fault is a word for a finding, and faults one for several.
	fault
	faults
	// further adds to what came before. So does overlooked, even with no word for findings.
	further
	overlooked
	// foremost picks from what came before.
	foremost
	topic
	topicFiller
	aside
	asideFiller
	remedy
	praise
	// turn leaves praise for faults.
	turn
	// personal speaks of the review or its reader, and not of the design.
	personal
	// also adds something, and things may be what it adds.
	also
	things
	// finite is a verb that makes a sentence of a title.
	finite
	// harm says what is wrong.
	harm
	critical
	high
	medium
	low

	rating = critical | high | medium | low
)

// vocabulary is English, then Chinese, Japanese, German, French and Spanish.
var vocabulary = map[sense]string{
	filler: "my,the,a,and,of,by,detailed,details,design,document,review,severity,priority,level,identified,nice to have,must fix,should fix,before launch," +
		"的,级,优先级,列表,清单,评审,意见,结果,详细,な,の,de,des,du,der,die,et,und,y,les,los",
	fault: "finding,issue,risk,problem,concern,gap,flaw,point,option,observation,方案,risiko",
	faults: "findings,issues,risks,problems,concerns,gaps,points,options,observations,nits,nitpicks,weaknesses,faults,flaws,omissions,areas for improvement,risk assessment,risk analysis," +
		"风险,风险点,问题,发现,不足,缺点,缺陷,隐患,問題,問題点,リスク,課題,指摘,指摘事項,懸念,懸念点,risiken,probleme,befunde,mängel,lücken,risques,problèmes,constats,riesgos,hallazgos",
	further: "other,additional,further,small,smaller,lesser,lower,secondary,remaining,minor,nits,nitpicks,其他,其它,其余,次要,补充,その他,weitere,sonstige,kleinere,autres,otros",
	overlooked: "overlook,overlooked,might miss,may miss,will miss,to miss,easily missed,blind spots,less obvious,non obvious,honorable mentions,honourable mentions,worth noting,worth mentioning,worth flagging," +
		"bonus,one more,few more,two more,three more,briefly,not covered,not addressed,what s missing,what is missing,missing from," +
		"beyond these,apart from these,less sure,less certain,lower confidence,unspecified in," +
		"易被忽,易忽,遗漏,見落と,übersehen",
	foremost: "key,main,top,biggest,highest,most important,most urgent,priority,immediate,主要,核心,关键,优先,主な,優先,wichtigste",
	topic: "security,reliability,performance,scalability,scaling,availability,resilience,durability,operation,operations,operational,operability,observability,monitoring," +
		"cost,costs,data,integrity,privacy,compliance,legal,maintainability,testing,testability,architecture,architectural,correctness,consistency,concurrency,usability," +
		"accessibility,authentication,authorization,auth,storage,deployment,infrastructure,networking,documentation,api,ux,general,miscellaneous," +
		"安全,可靠,性能,可扩展,扩展,可用,高可用,可维护,可运维,可观测,稳定,一致,正确,运维,监控,成本,数据,隐私,合规,架构,测试,部署,存储,并发,高并发,用户体验," +
		"セキュリティ,信頼性,運用,sicherheit,zuverlässigkeit,betrieb,sécurité,fiabilité,seguridad,fiabilidad",
	topicFiller: "considerations,related,性,方面,层面,相关,类,与,和,及,设计",
	aside: "summary,overview,overall,assessment,thoughts,final take,what i didn t check,what i did not check,final thought,closing thought,final recommendation,overall recommendation,conclusion,conclusions,verdict,bottom line,tldr,tl dr,next steps,next step,recommendations,recap,takeaway,takeaways,at a glance,in short," +
		"priorities,priority order,fix order,order of work,action plan,action items,remediation plan,sources,references,citations," +
		"what i d do first,what i d fix first,what to fix first,where to start,checklist,implementation checklist,risk matrix,heat map,scorecard,themes,cross cutting themes,go no go,scope of this review,review scope,comparison," +
		"评审范围,总结,小结,对比,评价,总评,结论,概述,概览,总览,汇总,摘要,综上,建议,下一步,优先级排序,修改优先级,修复优先级,總結,結語,修复顺序,まとめ,総評,所感,総括,結論,概要,次のステップ,推奨事項," +
		"fazit,zusammenfassung,gesamtbewertung,überblick,empfehlungen,nächste schritte,résumé,synthèse,resumen,conclusión,recomendaciones",
	asideFiller: "executive,in,final,closing,general,suggested,recommended,quick,table,some,notable,aspects,notes,feedback,最终,总体,整体,综合,改进,后续,修复,整改,表,设计,en",
	remedy:      "fixes,actions,changes,steps,行动,対応",
	praise: "strength,strengths,strong points,pros,positive,positives,good,good parts,good things,good stuff,good news,good decisions,good choices,highlights,praise,kudos,advantages," +
		"non issues,not a problem,not problems,checked and fine,done well,done right,things done well,things done right,優點,優勢,亮點,优点,优势,亮点,长处,可取之处,值得肯定,值得肯定的地方,值得肯定之处,值得肯定的方面,做得好的,做得好的地方,做得好的方面," +
		"良い点,長所,stärken,points forts,puntos fuertes,fortalezas",
	turn:     "however,but,though,although,except,that said,但,不过,然而,ただし,しかし,aber,jedoch,mais,cependant,pero",
	personal: "i,me,my,you,your,these,above,我,你,您,以上,上述",
	also:     "also,additionally,another,besides,另外,此外,还有,さらに,außerdem",
	things:   "things,items,notes,ones,worth,noticed,值得关注,值得注意,细节,事项",
	finite:   "is,are,was,were,has,have,can,could,may,might,will,would,does,isn,aren,doesn,won,会,导致,可能,存在,ist,sind,wird,werden,kann,est,sont,peut,puede",
	harm: "loss,lost,loses,race,races,leak,leaks,weak,injection,overflow,deadlock,deadlocks,bypass,stale,slow,broken,insecure,hard coded,hardcoded,plaintext," +
		"丢失,泄露,泄漏,注入,死锁,单点,明文",
	critical: criticalWords, high: highWords, medium: mediumWords, low: lowWords,
}

// lexicon also holds the beginning of each phrase, with no sense.
var lexicon = sync.OnceValue(func() map[string]sense {
	known := map[string]sense{}
	for meaning, list := range vocabulary {
		for phrase := range strings.SplitSeq(list, ",") {
			var key string
			for word, rest := nextWord(phrase); word != ""; word, rest = nextWord(rest) {
				key += word + " "
				known[key] |= 0
			}
			known[key] |= meaning
		}
	}
	return known
})

// sensesIn reads a text as the longest phrases that are known, and unknown words.
func sensesIn(text string) iter.Seq[sense] {
	return func(yield func(sense) bool) {
		known := lexicon()
		for word, rest := nextWord(text); word != ""; word, rest = nextWord(rest) {
			found := unknown
			for key, beyond := word+" ", rest; word != ""; key += word + " " {
				meaning, begins := known[key]
				if !begins {
					break
				}
				if meaning != 0 {
					found, rest = meaning, beyond
				}
				word, beyond = nextWord(beyond)
			}
			if !yield(found) {
				return
			}
		}
	}
}

// senses returns all that the words of a text can mean.
func senses(text string) (all sense) {
	for meaning := range sensesIn(text) {
		all |= meaning
	}
	return all
}

// sensesIfOnly is senses, or none if some word has none of those allowed.
func sensesIfOnly(text string, allowed sense) (all sense) {
	for meaning := range sensesIn(text) {
		if !meaning.has(allowed) {
			return 0
		}
		all |= meaning
	}
	return all
}

func (s sense) has(oneOf sense) bool { return s&oneOf != 0 }
