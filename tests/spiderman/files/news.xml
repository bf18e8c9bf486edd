<?xml version="1.0" encoding="UTF-8"?>
<!-- A list that is paged by a POST cursor, of stories that run over several pages. -->
<beans>
  <site name="news" url="SITE/news" reqDelay="0">
    <targets>
      <sourceRules>
        <rule type="equal" value="SITE/news" httpMethod="POST">
          <digUrls>
            <field name="stories" isArray="1"><parsers><parser xpath="//li/a" attribute="href"/></parsers></field>
          </digUrls>
          <nextPage>
            <field name="section" isParam="1" isFinal="1"><parsers><parser xpath="//h1/text()"/></parsers></field>
            <field name="next">
              <parsers>
                <parser xpath="(//li)[last()]" attribute="id"/>
                <parser exp="'SITE/more?section='+$fields.section+'&amp;after='+$this"/>
              </parsers>
            </field>
          </nextPage>
        </rule>
      </sourceRules>
      <target name="story">
        <urlRules>
          <rule type="regex" value=".*/story/\d+">
            <nextPage>
              <field name="here" isParam="1"><parsers><parser exp="$task_url"/></parsers></field>
              <field name="start" isParam="1" isFinal="1"><parsers><parser exp="$fields.here"/></parsers></field>
              <field name="number" isParam="1"><parsers><parser xpath="//b[@class='next']/text()"/></parsers></field>
              <field name="next">
                <parsers><parser exp="$fields.number.isEmpty() ? '' : $fields.start+'_'+$fields.number"/></parsers>
              </field>
            </nextPage>
          </rule>
        </urlRules>
        <model>
          <field name="title"><parsers><parser xpath="//h1/text()"/></parsers></field>
          <field name="text" isAlsoParseInNextPage="1"><parsers><parser xpath="//p/text()"/></parsers></field>
          <field name="pictures" isArray="1" isAlsoParseInNextPage="1">
            <parsers><parser xpath="//img" attribute="src"/></parsers>
          </field>
        </model>
      </target>
    </targets>
  </site>
</beans>
